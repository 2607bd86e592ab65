name: French
code: fr
scripts: [Latin]
letters: àâæçéèêëîïôœùûüÿ
someone: quelqu'un
endings: e es er ez ent ait é ée és ion eur eux
introduces: je_suis je_m_appelle mon_nom_est utilisateur utilisatrice client cliente patient patiente
words:
  i: je j nous
  me: me m moi mon ma mes notre nos
  you: tu te t toi ton ta tes vous votre vos
  she: elle
  her: son sa ses lui
  he: il
  him: son sa ses lui
  they: ils elles leur leurs eux tous_deux les_deux l_un_l_autre
  it: ce c cela ça ceci celle_ci celui_ci
  user: utilisateur utilisatrice client cliente patient patiente
  the: le la les l ce cet cette ces
  a: un une des du mon ma mes ton ta tes son sa ses notre nos votre vos leur leurs
  prepositions: à au aux après avant avec chez contre dans de d depuis en entre malgré par pendant pour sans selon sous sur vers
  auxiliaries: >
    suis es est sommes êtes sont étais était étaient été ai as a avons avez ont avais avait avaient vais vas va allons allez vont peux peut pouvez
    pourrais pourriez dois doit devez devrais devriez veux veut sera serait
  modals: peux peut pouvez pourrais pourriez devrais devriez
  and: et mais car donc puis parce_que parce_qu tandis_que alors_que puisque par_conséquent c_est_pourquoi du_coup
  that: que qu
  which: qui dont où quand lorsque si comment pourquoi ce_qui ce_que notamment bien_que
  questions: comment pourquoi où quel quelle quels quelles est_ce_que qu_est_ce
  too: aussi également non_plus pareil
  greetings: >
    bonjour bonsoir salut coucou cher chère madame monsieur merci beaucoup félicitations bravo oh ah waouh oui ouais non ok d_accord désolé désolée pardon
    super génial cool bien bon bonne au_revoir exactement haha
  tells: >
    dire dit dis raconter mentionner partager expliquer informer confier révéler avouer décrire décrit montrer ajouter exprimer discuter parler
    annoncer répondre répondu confirmer souligner évoquer entendu sais sait
  asks: demander féliciter louer complimenter remercier encourager conseiller souhaiter consoler rassurer admirer prévenir suggérer recommander convaincre convaincu
  verbs: -ait -aient dit fait aime adore habite travaille joue vit semble
  participles: -ant
  remarks: >
    sembler air espérer adorer beau belle magnifique incroyable formidable sympa content heureux ravi fier dur difficile important
    spécial meilleur super génial cool bravo félicitations désolé inspirant impressionnant mignon intéressant parfait
  small_talk: >
    faire fait aller venir voir vu regarder penser trouver sentir vouloir besoin essayer croire aimer chose truc quelque quelqu tout
    tous rien peu très trop assez vraiment tellement toujours jamais déjà encore plus fois temps jour mieux vrai aider aide soutien
    grand petit nouveau dernier prochain longtemps conversation aujourd hui bientôt récemment maintenant peut_être sûr alors comme
  private: >
    malade maladie diagnostic symptôme traitement thérapie opération hôpital clinique médicament ordonnance dialyse rechute blessure handicap
    allergie asthme cancer tumeur diabète lupus épilepsie vih migraine démence dépression enceinte grossesse avortement douleur résultat
    salaire dette faillite hypothèque chômage licencié divorce gay lesbienne condamné prison asile religion adresse -thérapie
  weather: pleut pleuvait pleuvoir plu neige neigé grêle gèle y_a faut fait_beau fait_froid fait_chaud midi minuit
