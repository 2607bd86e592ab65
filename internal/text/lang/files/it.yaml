name: Italian
code: it
scripts: [Latin]
letters: àèéìíîòóùú
someone: qualcuno
drops_subject: true
endings: zione ato ata uto ito ando endo are ere ire ità mente etto ella
introduces: sono mi_chiamo il_mio_nome_è utente cliente paziente
words:
  i: io noi sono ho sto vado faccio posso voglio so penso credo ero siamo abbiamo stiamo -o -iamo -ai -avo -erò
  me: mi me mio mia miei mie nostro nostra nostri nostre
  you: tu ti te tuo tua tuoi tue voi vi vostro vostra sei hai stai vai fai puoi vuoi sai siete avete potresti dovresti -esti -avi
  she: lei
  her: suo sua suoi sue
  he: lui egli
  him: suo sua suoi sue
  they: loro essi entrambi entrambe i_due a_vicenda
  it: ciò questo questa quello quella
  user: utente cliente paziente
  the: il lo la i gli le l questo questa questi queste quel quella
  a: un uno una mio mia miei mie tuo tua tuoi tue suo sua suoi sue nostro nostra molto molta molti molte qualche altro altra
  prepositions: a ad al alla allo ai alle all con contro da dal dalla dall del della dello dei delle dell di dopo durante fra in nel nella nell per secondo senza su sul sulla sull tra verso
  auxiliaries: sono sei è siamo siete ero era erano ho hai ha abbiamo avete hanno avevo aveva sto stai sta stanno posso puoi può potresti potrebbe devo devi deve dovresti sarà sarebbe
  modals: puoi può potresti potrebbe dovresti potete
  and: e ed ma però perché poiché mentre quindi perciò anche_se per_questo
  that: che
  which: cui dove quando se come il_che compreso soprattutto
  questions: come cosa quale quali dove chi
  too: anche anch neanche nemmeno pure
  greetings: ciao salve ehi buongiorno buonasera caro cara gentile signor signora grazie mille complimenti congratulazioni wow oh ah sì no ok certo scusa mi_dispiace per_favore bene bello ottimo arrivederci esatto haha
  tells: >
    dire dice detto disse raccontare menzionare condividere condiviso spiegare informare confidare rivelare ammettere descrivere descritto mostrare aggiungere
    aggiunto esprimere espresso discutere discusso parlare annunciare rispondere risposto confermare sottolineare sentito sa
  asks: chiedere chiesto domandare congratularsi congratulato lodare elogiare ringraziare incoraggiare consigliare augurare consolare rassicurare ammirare avvertire suggerire raccomandare convincere convinto
  verbs: -ò -ava -arono dice disse fa vive abita piace ama sembra lavora
  participles: -ando -endo
  remarks: >
    sembrare adorare buono migliore fantastico incredibile meraviglioso divertente felice contento orgoglioso difficile importante
    speciale bello ottimo complimenti congratulazioni mi_dispiace stimolante impressionante carino interessante perfetto
  small_talk: >
    fare fatto andare venire vedere visto guardare pensare trovare sentire volere bisogno provare lasciare sperare piacere amare cose
    qualcosa tutto niente nulla qualcuno poco po tanto così davvero proprio vero sempre mai volta tempo giorno meglio giusto aiutare
    aiuto sostegno grande piccolo nuovo ultimo prossimo conversazione oggi presto ora adesso poi forse sicuro ancora già essere stato
  private: >
    malato malattia diagnosi sintomo trattamento terapia intervento ospedale clinica farmaco dialisi ricaduta infortunio disabilità allergia asma
    cancro tumore diabete lupus epilessia hiv emicrania demenza depressione ansia incinta gravidanza aborto dipendenza dolore esito stipendio debito
    fallimento fallita mutuo disoccupato licenziato divorzio gay lesbica arrestato condannato carcere asilo religione indirizzo -terapia
  weather: piove pioveva piovuto nevica nevicato grandina fa_caldo fa_freddo c_è
