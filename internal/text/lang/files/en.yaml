name: English
code: en
scripts: [Latin]
someone: someone
endings: s ed ing ly y er or ion ment ness ful ous ive ble al th ck gh sh ch ght ce ge ve ee ow ay nd ld rk rt lt de ke
introduces: i_am i_m my_name_is user user_is user_s_name_is customer client patient caller
words:
  i: i we im ive let_s
  me: me my mine myself us our ours ourselves
  you: you your yours yourself yourselves u ur youre ya y_all
  she: she
  her: her hers herself
  he: he
  him: him his himself
  they: they them their theirs themselves each_other one_another both the_two
  it: it its this that these those
  user: user customer client patient caller
  the: the this that these those
  a: a an my your his her our their its some another several any ur
  of: "'s"
  prepositions: >
    about above across after against along among around at before behind below beside between beyond by despite down during except
    for from in inside into near of off on onto out outside over per through to toward towards under unlike up upon via with within
    without regarding according_to
  auxiliaries: >
    am is are was were has have had do does did can could will would shall should may might must cannot isn aren wasn weren hasn haven
    hadn don doesn didn couldn wouldn shouldn 'm 're 've 'll 'd 's
  modals: can could should may might
  and: >
    and but so yet while whereas because although though since as plus cause to_which as_a_result because_of_this because_of_that
    for_that_reason for_this_reason that_is_why that_s_why this_is_why therefore consequently
  that: that
  which: which who whose whom where when whenever if unless whether until how what why including especially such_as
  questions: how what why where who
  too: too also as_well either neither same
  greetings: >
    hi hello hey dear thanks thank thx cheers congrats congratulations wow oh ah aw aww yes yeah yep yup yea no nope nah ok okay sure sorry
    please well good great nice cool awesome morning evening night bye goodbye welcome lol haha omg ooh woah whoa yo hmm totally absolutely
    definitely exactly agreed
  tells: >
    tell told say said mention share explain inform confide reveal admit describe show update add note state express discuss talk speak
    spoke announce report recall reply respond answer confirm emphasize highlight reflect agree hear heard know knew chat
  asks: >
    ask congratulate praise compliment commend thank encourage advise wish comfort console reassure assure admire applaud urge remind warn
    inquire suggest recommend acknowledge appreciate sympathize empathize convince persuade
  verbs: >
    -ed ate became began bought broke brought built came caught chose drank drew drove fell felt flew forgot fought found gave got grew
    heard held kept knew led left lent lost made meant met paid put quit ran rode rose said sang sat saw sent slept sold spent spoke stood
    swam taught thought threw told took understood went woke won wore wrote
    aims attends becomes believes brings buys comes considers continues cooks creates decides dislikes drinks drives earns eats enjoys
    expects feels finds gets gives goes hates helps holds intends invites joins keeps knows leads learns leaves likes lives looks loses
    loves makes manages means meets misses needs offers owes owns pays plays prefers reads receives remains remembers runs sees seems sells
    sends sounds spends starts stays suffers takes teaches thinks tries uses values visits wants watches wears works
  participles: -ing
  remarks: >
    sound seem look like love glad happy excited amazing wonderful fantastic incredible lovely beautiful fun best proud tough hard
    important special bet hope great good nice cool awesome sorry congrats congratulations inspiring impressive gorgeous stunning cute
    sweet interesting perfect lucky imagine
  small_talk: >
    be been get got gotten make made take took give gave go went gone come came see saw seen think thought feel felt want need try let
    keep kept mean guess enjoy thing something anything everything nothing someone anyone everyone stuff way lot bit kind sort much
    many less super pretty quite certainly truly always ever never else one time day right true real really better fine gonna wanna
    gotta kinda huh btw tbh idk lmao pls thats dont cant wont didnt whats man dude mate bud buddy pal wait check catch help support big
    little new last next back away lately long able conversation just even now later still recently currently already often sometimes
    usually finally soon additionally meanwhile however anyway actually maybe today t
  private: >
    ill illness sick disease disorder syndrome diagnose diagnosis prognosis symptom treatment therapy therapist surgery hospital biopsy
    clinic medication medicine prescribe prescription pill dose insulin steroid chemo dialysis rehab relapse injury injured disability disabled
    allergy allergic asthma cancer tumor tumour diabetes diabetic lupus epilepsy hiv migraine dementia autism adhd bipolar depression
    anxiety insomnia pregnant pregnancy miscarriage abortion ivf addiction alcoholic overdose suffer syphilis herpes chlamydia covid gout
    seizure schizophrenia antidepressant pain scan result verdict salary wage debt bankrupt bankruptcy mortgage evicted unemployed fired
    divorce affair gay lesbian bisexual transgender arrested convicted prison parole undocumented asylum religion converted password passport
    address -itis -ectomy -phobia -osis -noma -phoma -therapy -algia -iatrist
  weather: rain snow hail drizzle sleet pour thunder freeze froze sunny cloudy windy foggy stormy rainy noon midnight o_clock
