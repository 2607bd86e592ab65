package match

// thingWords are common topics: food, pets, health, hobbies, software. They are often capitalized (Dark Mode)
// or part of a firm's name (Summit Dental), and are hardly ever a surname.
const thingWords = `
	food meal breakfast brunch snack dessert recipe cuisine diet vegan vegetarian gluten dairy lactose organic spicy
	pizza pasta sushi ramen noodle curry burger taco burrito salad soup sandwich steak chicken beef pork seafood shellfish shrimp
	bread cheese butter cream milk yogurt egg tofu peanut nut almond fruit banana mango strawberry tomato potato mushroom vegetable
	chocolate vanilla cake cookie pie sugar sauce ice juice soda water wine espresso latte cappuccino matcha roast grill
	restaurant cafe bakery kitchen diner bistro brewery market supermarket grocery shop boutique salon hotel resort palace
	pet dog cat puppy kitten horse rabbit animal retriever labrador terrier poodle spaniel bulldog collie beagle husky
	dental dentist therapy therapist medicine medication pharmacy vitamin supplement surgery syndrome disease disorder
	diabetes asthma cancer migraine anxiety depression insomnia arthritis blood pressure pain sleep stress allergic care wellness
	fitness gym workout exercise yoga pilates meditation marathon cycling swimming hiking climbing skiing camping fishing
	tennis golf soccer basketball baseball hockey cricket rugby chess game puzzle hobby craft garden photo photography
	movie cinema theater theatre comedy drama horror thriller fiction fantasy novel poetry podcast series episode season
	jazz rock pop classical metal guitar piano violin dance concert festival song album video audio
	christmas easter eve thanksgiving halloween ramadan hanukkah diwali anniversary wedding vacation trip tour flight seat aisle
	car auto vehicle bike bicycle truck bus train taxi transport freight cargo express fuel solar
	apartment property estate realty mortgage loan rent saving checking debit cash money wealth retirement pension equity stock
	furniture clothing shoe fashion beauty design creative print paper plastic steel glass construction plumbing repair cleaning
	dark light golden yellow purple pink red mode theme font layout screen display color colour style format size medium extra
	computer laptop desktop tablet keyboard mouse camera device hardware machine intelligence artificial neural deep vision
	cloud web website internet browser server database storage platform analytics dashboard portal console terminal editor
	notification newsletter digest calendar reset factor authentication privacy access control quality assurance
	agreement transfer wire score purchase procurement payable receivable payroll compliance audit migration integration
	marketing retail wholesale supply chain resource success experience relation strategy growth insight impact innovation
	math mathematics physics chemistry biology psychology philosophy economics statistics literature grammar degree bachelor
	course class lesson exam training workshop seminar tutorial beginner intermediate advanced expert professional
	platinum bronze plus ultra mini lite starter essential ultimate deluxe prime economy edition bundle package trial
	smart fresh natural nature pure clear modern classic urban metro rapid direct local mutual allied premier advance
	summit peak apex horizon frontier pioneer harbor harbour mountain forest tree earth life living future idea space war
	python java javascript typescript rust kotlin golang react angular node linux ubuntu android window chrome firefox safari
	excel outlook docker kubernetes postgres postgresql mysql redis github gmail iphone ipad macbook visual`

// thingPhrases are names of things that look like a person's or an organization's name.
var thingPhrases = map[string]bool{"earlgrey": true, "ladygrey": true, "visualstudio": true, "androidstudio": true,
	"microsoftoffice": true, "bloodymary": true, "pinotnoir": true, "sauvignonblanc": true, "cabernetsauvignon": true,
	"germanshepherd": true, "jackrussell": true, "mainecoon": true, "operatingsystem": true, "metricsystem": true, "highschool": true}

// Words that show what kind of thing a neighbouring name refers to.
var (
	// takesThing are verbs that do not have a person as their object.
	takesThing = set(`use uses used using drink drinks drinking drank eat eats eating ate wear wears wearing wore
		install installs installed study studies studying speak speaks`)
	// takesPartyIn are words after which "in" is followed by a party and not a place, as in "invests in
	// Acme".
	takesPartyIn = set(`believe believes believed confide confides confided interest interested invest invests invested
		investment stake shares trust trusts faith confidence disappointed`)
	// takesParty are words that a party is likely to follow.
	takesParty = set(`the and with by met married told asked sued called emailed hired thanked owes paid`)
	// opensPlace are words that start place names (San Diego), but are surnames at the end of a name.
	opensPlace = set(`new san santa los las fort port mount cape costa rio sao hong kong tel abu sri`)
	// beforePlace are words that turn the next surname into a place name, as in "Lake Varnhagen".
	beforePlace = set(`mount lake fort port cape`)
	// units are words for a part of any firm, if only common words come before them: Customer Service.
	units = set(`service services department office center centre`)
)
