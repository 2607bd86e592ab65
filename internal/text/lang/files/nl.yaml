name: Dutch
code: nl
scripts: [Latin]
letters: áéèëïóöü
someone: iemand
compounds: true
endings: en je heid lijk ig ing cht aar ijk
introduces: ik_ben ik_heet mijn_naam_is gebruiker klant cliënt patiënt
words:
  i: ik we wij
  me: me mij mijn mezelf ons onze
  you: je jij jou jouw jezelf jullie u uw
  she: ze zij
  her: haar
  he: hij
  him: hem zijn
  they: hen hun beiden allebei elkaar
  it: het dat dit die deze daardoor
  user: gebruiker gebruikster klant cliënt patiënt patiënte beller
  the: de het dit dat deze die
  a: een geen mijn jouw uw haar zijn ons onze hun
  prepositions: aan achter bij door in met na naar naast om onder op over sinds tegen tijdens tot tussen uit van volgens voor zonder
  auxiliaries: ben bent is was waren heb hebt heeft hebben had hadden word wordt worden werd kan kun kunt kunnen kon zal zou zouden moet moeten wil wilt ga gaat gaan mag
  modals: kan kun kunt kunnen zou mag
  and: en maar want dus daarom
  which: dat omdat doordat hoewel terwijl als toen wanneer of nadat voordat zodat die wat waar hoe waarom waarop waarbij om
  questions: hoe wat waarom waar wie welke
  too: ook eveneens evenmin
  greetings: hoi hallo hé hey dag beste lieve geachte mevrouw meneer goedemorgen goedemiddag bedankt dank dankjewel gefeliciteerd wauw oh ah ja nee oké ok zeker sorry alsjeblieft leuk mooi top doei precies haha
  tells: >
    vertellen vertelt vertelde verteld zeggen zegt zei gezegd noemt noemde deelt deelde legt_uit legde informeerde onthulde beschrijft beschreef toont toonde
    bespreekt besprak bespraken praat praatte spreekt sprak antwoordt antwoordde bevestigt bevestigde benadrukt benadrukte hoorde gehoord weet wist
  asks: vragen vraagt vroeg feliciteert feliciteerde prijst prees bedankte moedigt moedigde adviseert adviseerde wenst wenste troostte bewondert bewonderde waarschuwde raadt raadde overtuigde
  verbs: -de -te vertelt vertelde zegt zei noemde deelde vraagt vroeg prees ging kwam gaf vond zag nam kocht woont werkt speelt houdt klinkt lijkt
  remarks: >
    klinkt lijkt goed geweldig fantastisch ongelooflijk prachtig fijn blij trots moeilijk belangrijk bijzonder leuk mooi top
    gefeliciteerd sorry inspirerend indrukwekkend schattig interessant perfect
  small_talk: >
    doen gedaan maken gemaakt komen zien gezien kijken denken denk vinden vind voelen nodig proberen laten hopen hoop geloven houden
    ding dingen iets alles niets iemand veel weinig heel erg echt best altijd nooit keer tijd beter waar helpen hulp steun groot klein
    nieuw laatste volgende lang gesprek vandaag binnenkort onlangs misschien even wel gewoon
  private: >
    ziek ziekte diagnose symptoom behandeling therapie operatie ziekenhuis kliniek medicijn dialyse terugval blessure handicap allergie astma kanker tumor
    diabetes lupus epilepsie hiv migraine dementie depressie zwanger miskraam abortus verslaving pijn uitslag salaris schuld schulden failliet hypotheek
    werkloos ontslagen scheiding homo lesbisch gearresteerd veroordeeld gevangenis asiel religie wachtwoord adres -therapie
  weather: regent regende geregend sneeuwt sneeuwde hagelt vriest waait zonnig bewolkt uur
