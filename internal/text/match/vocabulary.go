package match

import (
	"slices"
	"strings"
)

// sense is a bit set of what a word can be besides a name. Capitals alone cannot identify names: the first
// word of a sentence has one too, and chat messages often have none.
type sense uint16

const (
	common     sense = 1 << iota // everyday English that is hardly ever a name
	alsoName                     // everyday English that is often a name too
	title                        // comes before a person's name
	suffix                       // comes after a person's name: Jr
	particle                     // joins the words of a name: van, of
	body                         // marks an organization's name: Bank
	broad                        // is in many organizations' names: Global
	place                        // marks a place name: Street
	shortened                    // an abbreviation whose full stop does not end a sentence
	thing                        // a common topic that is hardly ever a surname; see thingWords
	everyday   = common | alsoName | title | particle | body | broad | place
	notSurname = everyday &^ (alsoName | place)
)

var vocabulary = func() map[string]sense {
	v := map[string]sense{}
	for s, words := range map[sense]string{
		common: commonWords, alsoName: alsoNameWords, title: titleWords, suffix: suffixWords, particle: particleWords,
		body: bodyWords, broad: broadWords, place: placeWords, shortened: shortenedWords, thing: thingWords,
	} {
		for w := range strings.FieldsSeq(words) {
			v[w] |= s
		}
	}
	return v
}()

func set(words string) map[string]bool {
	all := map[string]bool{}
	for w := range strings.FieldsSeq(words) {
		all[w] = true
	}
	return all
}

// is reports whether a folded word has one of the senses.
func is(fold string, s sense) bool { return senseOf(fold)&s != 0 }

// Everyday reports whether a text has only everyday English words.
func Everyday(text string) bool {
	return !slices.ContainsFunc(splitWords(text), func(w word) bool { return !is(w.fold, everyday) })
}

func senseOf(fold string) sense {
	if s, ok := vocabulary[fold]; ok {
		return s
	}
	for _, form := range [...]struct{ ending, stem string }{
		{"s", ""}, {"es", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ied", "y"}, {"ing", ""}, {"ing", "e"}, {"ly", ""},
	} {
		if stem, ok := strings.CutSuffix(fold, form.ending); ok && len(stem) > 2 {
			s := vocabulary[stem+form.stem]
			if s == 0 && stem[len(stem)-1] == stem[len(stem)-2] { // a doubled consonant, as in "shipped"
				s = vocabulary[stem[:len(stem)-1]]
			}
			if form.ending != "s" && form.ending != "es" && form.ending != "ies" {
				s &^= thing // with an ending other than a plural, the word may be a name (Fielding, Manly), so drop the sense "thing"
			}
			if s &= common | body | broad | thing; s != 0 {
				return s
			}
		}
	}
	return 0
}

// inflected reports whether a word ends like a verb or an adverb.
func inflected(fold string) bool {
	return len(fold) > 5 && (strings.HasSuffix(fold, "ed") || strings.HasSuffix(fold, "ing") || strings.HasSuffix(fold, "ly"))
}

// legalForms lists the spellings of each legal form, the canonical one first.
var legalForms = [][]string{
	{"llc", "limited liability company"}, {"llp", "limited liability partnership"}, {"plc", "public limited company"},
	{"pty ltd", "pty limited", "proprietary limited"}, {"pvt ltd", "pvt limited", "private limited"},
	{"co ltd", "co limited", "company ltd", "company limited"},
	{"corp", "corporation"}, {"inc", "incorporated"}, {"ltd", "limited"}, {"co", "company"}, {"lp", "limited partnership"},
	{"gmbh co kg", "gmbh und co kg"}, {"pte ltd", "pte limited"}, {"sdn bhd"}, {"sp z oo"}, {"sa de cv"},
	{"gmbh", "gesellschaft mit beschränkter haftung"}, {"ag", "aktiengesellschaft"}, {"ab", "aktiebolag"},
	{"sa", "société anonyme", "sociedad anónima"}, {"bv", "besloten vennootschap"}, {"nv", "naamloze vennootschap"},
	{"kk", "kabushiki kaisha", "株式会社"}, {"有限公司"}, {"주식회사"},
	{"sarl"}, {"srl"}, {"spa"}, {"sas"}, {"oy"}, {"oyj"}, {"asa"}, {"aps"}, {"kg"}, {"se"}, {"ug"}, {"ltda"},
}

const (
	titleWords = `mr mrs ms miss mx dr doctor prof professor sir dame lord lady madam mme mlle herr frau sr sra senor senora
		rev reverend father sister brother saint st bishop archbishop cardinal pope rabbi imam sheikh president senator sen
		governor gov mayor minister secretary judge justice general gen colonel col major captain capt lieutenant lt sergeant sgt
		admiral commander chief officer king queen prince princess duke duchess earl count countess baron emperor empress`
	suffixWords   = `jr sr ii iii iv phd md esq mba cpa obe cbe mbe`
	particleWords = `of the and for de del della der den di da das dos do du des la le les el al bin ibn van von zu ter ten y e et und`
	bodyWords     = `inc incorporated corp corporation co company ltd limited llc llp plc gmbh ag sa bv nv oy ab pty group holding partner
		associates industry enterprise venture lab laboratory technology system solution logistics consulting bank capital insurance
		foundation fund trust institute institution university college school academy hospital clinic church association society
		federation union league club council committee commission agency authority administration bureau department ministry office
		organization organisation party parliament congress senate assembly court army navy force corps police airline airways
		railway railroad motors records studio pictures press publishing network museum library orchestra band centre center
		division regiment brigade conference board service government`
	broadWords = `national international global world united state federal royal general central north south east west northern southern
		eastern western american america british european europe african africa asian asia canadian canada australian australia
		french france german germany indian india chinese china japanese japan russian russia english england kingdom us uk
		new first great grand public social democratic republican liberal people high supreme air marine military health medical
		science research development education energy financial finance data digital software media music art film television radio
		news sport football security defense defence communication management engineering electric industrial technical trade
		business government house city county republic foreign civil economic fc
		enterprise solution service technology system partner capital network studio`
	placeWords = `new san santa los las fort port mount lake cape city town county province district region island islands valley
		river bay beach coast ocean sea street road avenue square airport station kingdom states republic north south east west
		hong kong buenos aires rio sao tel abu kuala costa puerto sri saudi heights village township highway boulevard drive
		afghanistan afghan argentina asia austria austrian bangladesh belgium belgian brazil brazilian britain bulgaria chile colombia
		croatia cuba czech denmark danish egypt egyptian ethiopia finland finnish ghana greece greek hungary hungarian iceland indonesia
		indonesian iran iranian iraq ireland irish israel israeli italy italian kenya korea korean malaysia mexico mexican morocco
		netherlands dutch nigeria norway norwegian pakistan pakistani peru philippines philippine poland polish portugal portuguese
		romania romanian scotland scottish serbia singapore soviet spain spanish sweden swedish switzerland swiss taiwan thailand thai
		turkey turkish ukraine ukrainian venezuela vietnam wales welsh zealand pacific atlantic
		alabama alaska arizona arkansas california carolina colorado connecticut dakota delaware florida georgia hampshire hawaii idaho
		illinois indiana iowa jersey kansas kentucky louisiana maine maryland massachusetts michigan minnesota mississippi missouri
		montana nebraska nevada ohio oklahoma oregon pennsylvania tennessee texas utah vermont virginia washington wisconsin wyoming
		ontario quebec alberta york london paris berlin madrid rome vienna amsterdam brussels dublin lisbon munich hamburg zurich moscow
		warsaw prague stockholm oslo istanbul tokyo beijing shanghai seoul delhi mumbai dubai cairo lagos sydney melbourne toronto
		montreal vancouver chicago boston seattle houston dallas miami atlanta philadelphia detroit denver francisco angeles`
	shortenedWords = `mr mrs ms mx dr prof st mt ft gen col capt lt sgt sen rep gov rev hon mme mlle sra vs cf approx dept fig vol
		jan feb aug sep sept oct nov dec tel ext`
	alsoNameWords = `mark will bill rose grace hope faith joy may june april august summer autumn dawn frank jack rob sue pat ray
		max chase grant lane dean drew sky ivy lily daisy amber ruby pearl penny carol guy earl gene nick don bob chuck cliff
		brown white black green gray grey blue gold silver young long short little strong wise best good rich sharp swift bright
		smith baker cook hunter carpenter mason miller porter potter taylor turner walker fisher farmer king knight page price
		hill wood woods stone field fields brook brooks park hall bell ball bush rice fox wolf bird lamb day west north love case
		banks waters rivers snow frost winter spring post church bishop cross ward power powers marsh moon star sun chance
		apple orange amazon shell target square slack zoom box gap visa oracle stripe delta ford alpha beta gamma omega
		georgia virginia carolina dakota washington york london paris sydney houston dallas denver francisco israel`
	commonWords = `a an the this that these those some any each every all both either neither no none other another such same own
		i me my mine we us our you your he him his she her hers it its they them their who whom whose which what when where why how
		there here and or but nor so yet if then than because although though while whereas unless until since as once whether
		about above across after against along among around at before behind below beside between beyond by despite down during
		except for from in inside into like near of off on onto out outside over per through throughout to toward under unlike up
		upon via with within without according following regarding including
		am is are was were be been being have has had do does did done can cannot could shall should would might must not
		also again already always never often sometimes usually soon now today tomorrow yesterday tonight later earlier still just
		only even very too quite rather almost however meanwhile moreover therefore thus instead otherwise perhaps maybe please
		together well more most less least many much few several one two three four five six seven eight nine ten second third
		last next previous former current recent early late final actual eventual original subsequent initial additional
		monday tuesday wednesday thursday friday saturday sunday january february march july september october november december
		morning afternoon evening night week weekend month quarter year time date hour minute daily annual
		hi hello hey dear thank thanks regards sincerely cheers welcome sorry yes ok okay re fw fwd cc fyi attn
		accept add agree allow announce answer appear apply approve arrive ask assign attend avoid become became begin began believe
		book born bring brought build built buy bought call cancel change charge check choose chose close come came complain complete
		confirm consider contact continue create decide delete deliver describe discuss dislike drink drive eat email enjoy erase
		escalate expect explain feel felt find found finish fix follow forget forward get got give gave given go goes went gone hate
		hear heard help hire hold held include inform introduce invite join keep kept know knew known lead led learn leave left let
		listen live look lose lost make made manage marry meet met mention move need notify offer open owe owned pay paid phone ping
		plan play prefer prepare provide put reach read receive recommend refer refund remember remind remove renew reply report
		request require resolve return review run ran say said schedule see saw seen seem sell sold send sent serve set share ship
		show sign speak spoke spend start stay stop study submit suggest take took taken talk teach tell told think thought travel
		try turn update upgrade use used using verify visit wait walk want watch win won wish work write wrote written
		account address admin agent alert allergy amount analyst app appointment assistant attachment balance billing birthday boss
		budget bug cache card category ceo cfo chair chairman chat child client coach code coffee colleague comment complaint content
		contract conversation coo cost credit cto customer daughter deadline deal default delivery demo description detail developer
		dinner director discount doc document draft employee employer engineer error event example fact family favorite favourite
		feature feedback file founder friend goal guest guide head history holiday home human husband id info information invoice
		issue item job key label language legal letter level link list location log login lunch mail manager meeting member memory
		message method mobile model mother name note number onboarding operation option order overview owner parent password patient
		payment person policy preference priority problem process product profile program project question quote rate fee tax reason receipt record
		reference reminder renewal response result role room sale session setting shipment source staff status step store subject
		subscription summary supplier support task tea team term test text thread ticket tier tool topic total type user value vendor
		version wife
		active available bad basic big closed due easy free full happy important internal large low main monthly normal old online
		overdue pending personal premium primary private pro quick ready real senior junior simple small special standard top
		true false null unknown urgent
		api asap cpu crm csv eta eur faq gbp gdpr gmt hr html http json pdf pm sdk sla sms sql sso url usd utc vat vip`
)
