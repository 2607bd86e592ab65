name: Portuguese
code: pt
scripts: [Latin]
letters: áàâãçéêíóôõúü
someone: alguém
drops_subject: true
endings: os as es ção ado ido ando endo ar er ir ou dade mente
introduces: sou sou_a sou_o meu_nome_é me_chamo usuário usuária utilizador cliente paciente
words:
  i: eu nós a_gente sou estou tô tenho vou faço posso quero sei acho sinto fui estive tive fiz vi somos estamos temos vamos fomos -o -ei -i -amos -emos -imos
  me: me mim comigo meu minha meus minhas nosso nossa nossos nossas conosco
  you: tu te ti contigo teu tua teus tuas você vocês vc seu sua seus suas és estás tens vais podes queres -aste -este
  she: ela
  her: dela nela lhe seu sua seus suas
  he: ele
  him: dele nele lhe seu sua seus suas
  they: eles elas deles delas lhes ambos ambas os_dois
  it: isso isto aquilo esse essa
  user: usuário usuária utilizador utilizadora cliente paciente
  the: o a os as este esta esse essa esses essas aquele aquela
  a: um uma uns umas meu minha meus minhas teu tua seu sua seus suas nosso nossa muito muita muitos muitas algum alguma outro outra
  prepositions: à ao aos às após até com contra da das de desde do dos durante em entre na nas no nos para pela pelo por pra segundo sem sob sobre
  auxiliaries: sou és é somos são era eram foi foram fui estou estás está estamos estão estava esteve tenho tens tem têm tinha teve vou vai vão posso pode podes poderia deve deveria será seria
  modals: pode podes poderia deveria devia
  and: e mas porém porque pois embora enquanto então por_isso portanto já_que
  that: que
  which: quem cujo onde quando se como o_que incluindo
  questions: como qual quais onde o_que por_que quem
  too: também igualmente tampouco
  greetings: oi olá ei bom boa dia tarde noite caro cara querido querida prezado prezada senhor senhora obrigado obrigada valeu parabéns uau oh ah sim não ok claro desculpa sinto_muito por_favor legal ótimo tchau exato haha
  tells: >
    dizer diz disse conta contou menciona mencionou compartilha compartilhou partilhou explica explicou informa informou revela revelou descreve descreveu
    mostra mostrou acrescentou expressa expressou comenta comentou fala falou conversou anunciou responde respondeu confirma confirmou destacou ouvi sabe concordou
  asks: >
    pergunta perguntou parabeniza parabenizou felicitou elogia elogiou agradece agradeceu incentiva incentivou encoraja encorajou aconselhou desejou
    consolou admira admirou avisou sugere sugeriu recomenda recomendou convenceu
  verbs: -ou -eu -iu -aram -ava disse diz fez faz mora gosta adora parece trabalha contou mencionou explicou falou perguntou elogiou
  participles: -ando -endo -indo
  remarks: >
    parecer parece adorar adoro melhor lindo incrível maravilhoso fantástico divertido feliz contente orgulho difícil importante
    especial legal ótimo parabéns sinto_muito inspirador impressionante fofo interessante perfeito
  small_talk: >
    fazer feito faz ir vir ver visto olhar pensar achar sentir querer precisar tentar deixar esperar espero gostar gosto coisa algo
    tudo nada alguém pouco tão bem realmente verdade sempre nunca vez tempo certo ajudar ajuda apoio grande pequeno novo último próximo
    conversa hoje logo agora depois talvez certeza assim ainda ser estar
  private: >
    doente doença diagnóstico sintoma tratamento terapia cirurgia hospital clínica remédio medicamento diálise recaída lesão deficiência alergia asma
    câncer cancro tumor diabetes lúpus epilepsia hiv enxaqueca demência depressão ansiedade grávida gravidez aborto vício dor resultado salário dívida
    falência falida falido hipoteca desempregado demitido divórcio gay lésbica preso condenado prisão asilo religião senha endereço -terapia
  weather: chove choveu chovia chovendo neva nevou faz_sol faz_frio faz_calor há
