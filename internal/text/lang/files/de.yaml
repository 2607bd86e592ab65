name: German
code: de
scripts: [Latin]
letters: äöüß
someone: jemandem
capitalizes_nouns: true
compounds: true
endings: en er ung keit heit ich isch lich ert cht ck tz
introduces: ich_bin ich_heiße mein_name_ist nutzer nutzerin benutzer benutzerin kunde kundin patient patientin nutzer_heißt
words:
  i: ich wir bin hab habe
  me: mich mir mein meine meinem meinen meiner meines uns unser unsere unserem unseren unserer
  you: du dich dir dein deine deinem deinen deiner deines euch euer eure eurem euren eurer Sie Ihnen Ihr Ihre Ihrem Ihren Ihrer bist hast
  she: sie
  her: ihr ihre ihrem ihren ihrer ihres
  he: er
  him: ihn ihm seine seinem seinen seiner seines sein
  they: ihnen beide beiden einander gegenseitig miteinander
  it: es das dies dieser diese dieses dabei dadurch dafür davon
  user: nutzer nutzerin nutzers benutzer benutzerin benutzers kunde kundin kunden patient patientin anrufer
  the: der die das den dem des dieser diese dieses diesem diesen
  a: >
    ein eine einem einen einer eines kein keine mein meine meinem meinen meiner dein deine deinem deinen deiner ihr ihre ihrem ihren ihrer
    sein seine seinem seinen seiner unser unsere Ihr Ihre Ihrem Ihren Ihrer
  prepositions: an am auf aus bei beim bis durch für gegen hinter im in ins laut mit nach neben ohne seit trotz um unter über vom von vor wegen zu zum zur zwischen
  auxiliaries: >
    bin bist ist sind seid war warst waren sei seien habe hab hast hat haben habt hatte hatten hätte werde wirst wird werden wurde wurden
    würde kann kannst können könnte könntest konnte soll sollte solltest muss musst müssen musste will willst wollen wollte möchte darf
  modals: kann kannst können könnte könntest sollte solltest sollten darfst dürfen
  and: und aber doch denn sondern deshalb deswegen daher darum außerdem
  which: dass weil da ob obwohl während wenn als falls damit nachdem bevor indem wobei woraufhin worauf wo was wie warum der die das den dem dessen deren welche um
  questions: wie was warum wo wer wann welche welcher welches
  too: auch ebenfalls ebenso genauso
  greetings: >
    hallo hi hey moin servus liebe lieber sehr geehrte geehrter frau herr guten gute tag morgen abend danke dank vielen glückwunsch herzlichen wow oh ach
    ja nein nee klar okay ok bitte sorry super toll cool prima tschüss genau stimmt haha na
  tells: >
    erzählen erzählt erzählte sagen sagt sagte erwähnen erwähnt erwähnte berichten berichtete teilen teilt teilte erklären erklärt erklärte
    verraten verriet beschreiben beschrieb zeigen zeigt zeigte äußern äußert äußerte sprechen sprach spricht gesprochen reden redete
    antworten antwortete bestätigen bestätigte betonen betont betonte informieren informiert informierte hören hörte gehört weiß wusste
    unterhalten unterhielt stimmte
  asks: >
    fragen fragt fragte gratulieren gratuliert gratulierte loben lobt lobte danken dankt dankte bedankte ermutigen ermutigt ermutigte
    ermunterte raten rät riet wünschen wünscht wünschte trösten tröstete versichern versicherte bewundern bewundert bewunderte warnen warnte
    erkundigte erkundigt empfehlen empfiehlt empfahl schlug überzeugen überzeugte überredete
  verbs: >
    -te -ten -iert erzählt sagt erwähnt teilt erklärt zeigt spricht sprach fragt lobt gratuliert ermutigt empfiehlt empfahl riet schlug ging
    kam gab fand sah nahm fuhr traf blieb schrieb las macht geht kommt gibt findet mag liebt plant spielt arbeitet wohnt lebt klingt
  remarks: >
    klingt klingen scheint freuen freut gut beste schön großartig klasse wunderbar fantastisch unglaublich spaß froh glücklich stolz
    schwer wichtig leid hoffen lieben toll super cool glückwunsch inspirierend beeindruckend süß spannend interessant perfekt
    wunderschön
  small_talk: >
    machen gemacht macht gehen geht gehts kommen sehen gesehen schauen denken finden fühlen brauchen versuchen lassen meinen glauben
    mögen mag sache ding dinge etwas alles nichts jemand jemandem viel wenig ganz ziemlich echt wirklich total immer nie mal halt eben
    schon gerade gern gerne zeit besser richtig wahr helfen hilfe unterstützung besonders groß klein neu letzte nächste lange gespräch
    heute bald später kürzlich neulich vielleicht bestimmt sicher eigentlich einfach natürlich tut fall jeden gibt s
  private: >
    krank krankheit diagnose symptom behandlung therapie operation krankenhaus klinik medikament rezept dialyse rückfall verletzung behinderung
    allergie asthma krebs tumor diabetes lupus epilepsie hiv migräne demenz depression schwanger fehlgeburt abtreibung sucht schmerz befund
    gehalt schulden pleite insolvent insolvenz hypothek arbeitslos gekündigt scheidung affäre schwul lesbisch verhaftet verurteilt gefängnis
    asyl religion passwort adresse -itis -therapie
  weather: regnen regnet regnete geregnet schneien schneit schneite geschneit hagelt donnert sonnig bewölkt windig neblig uhr
