name: Spanish
code: es
scripts: [Latin]
letters: áéíóúüñ
someone: alguien
drops_subject: true
endings: os as es ción ado ido ando iendo ar er ir ó dad mente
introduces: soy me_llamo mi_nombre_es usuario usuaria cliente clienta paciente
words:
  i: >
    yo nosotros nosotras soy estoy tengo voy he hago puedo quiero sé creo siento fui estuve tuve hice pude vi di somos estamos tenemos hemos vamos fuimos
    -o -é -í -amos -emos -imos
  me: me mi mis mí conmigo mío mía nos nuestro nuestra nuestros nuestras
  you: >
    tú tu tus te ti contigo tuyo tuya usted ustedes vosotros os vuestro vuestra eres estás tienes has vas haces puedes quieres sabes crees fuiste
    podrías deberías -aste -iste -rías -abas -áis -éis
  she: ella
  her: su sus le suyo suya
  he: él
  him: su sus le suyo suya
  they: ellos ellas les ambos ambas los_dos mutuamente
  it: eso esto ello ese esa
  user: usuario usuaria cliente clienta paciente
  the: el la los las este esta estos estas ese esa esos esas
  a: un una unos unas mi mis tu tus su sus nuestro nuestra mucho mucha muchos muchas algún alguna otro otra
  prepositions: a al ante bajo con contra de del desde durante en entre hacia hasta para por según sin sobre tras
  auxiliaries: >
    soy eres es somos son era eran fue fueron fui estoy estás está estamos están estaba estaban estuvo he has ha hemos han había habían tengo
    tienes tiene tienen tenía tuvo voy vas va puedo puedes puede podría podrías debe debería deberías será sería
  modals: puedes puede podrías podría deberías debería
  and: y e pero porque pues aunque mientras mientras_que así_que ya_que por_eso por_lo_tanto a_lo_que
  that: que
  which: quien cual cuyo donde cuando si cómo qué lo_que lo_cual incluido sobre_todo
  questions: cómo qué cuál cuáles dónde cuándo por_qué quién
  too: también tampoco igual igualmente
  greetings: >
    hola oye ey buenos buenas días tardes querido querida estimado estimada señor señora gracias muchas felicidades enhorabuena guau vaya oh ah ay sí no vale ok claro
    perdón lo_siento por_favor genial bien bueno adiós exacto jaja
  tells: >
    decir dice dijo dicho contar cuenta contó mencionar compartir explicar informar confesar revelar admitir describir mostrar muestra añadir
    expresar comentar hablar charlar anunciar responder contestar confirmar destacar señalar oír oído sabe coincidir
  asks: preguntar felicitar elogiar alabar agradecer agradece animar aconsejar desear consolar tranquilizar admirar advertir sugerir sugirió sugiere recomendar recomienda convencer
  verbs: -ó -aron -ieron -aba dijo dice hizo hace vive gusta encanta parece suena trabaja
  participles: -ando -iendo -ándole -ándose
  remarks: >
    sonar suena parecer encantar bonito precioso increíble estupendo fantástico maravilloso guay divertido alegro alegra contento feliz
    orgulloso duro difícil importante especial mejor genial felicidades enhorabuena lo_siento inspirador impresionante interesante
    perfecto buen
  small_talk: >
    hacer hecho hace ir venir ver visto mirar pensar creer sentir querer necesitar intentar dejar seguir sigue esperar gustar cosa algo
    todo nada alguien poco muy tan bastante realmente verdad siempre nunca vez veces tiempo día cierto ayudar ayuda apoyo gran grande
    pequeño nuevo último próximo conversación hoy pronto ahora luego últimamente quizá seguro así tal ser estar sido
  private: >
    enfermo enfermedad diagnóstico síntoma tratamiento terapia operación cirugía hospital clínica medicamento diálisis recaída lesión discapacidad
    alergia asma cáncer tumor diabetes lupus epilepsia vih migraña demencia depresión ansiedad embarazada embarazo aborto adicción dolor resultado
    sueldo salario deuda quiebra arruinado hipoteca desempleado despedido divorcio gay lesbiana detenido condenado cárcel asilo religión contraseña -itis -terapia
  weather: llueve llovió llovía llover lloviendo nieva nevó nevando granizó hace_sol hace_frío hace_calor hay
