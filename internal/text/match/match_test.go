package match_test

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"unrecall/internal/text/match"
)

var (
	ilsa = match.Party{
		ID: "ilsa", Name: "Ilsa Varnhagen", Emails: []string{"iv77@post.example"},
		Phones: []string{"+49 30 5550 1234"}, Conversations: []string{"th-ilsa", "7"},
	}
	tobin = match.Party{ID: "tobin", Name: "Tobin Okwuosa", Phones: []string{"(415) 555-0132"}}
	acme  = match.Party{
		ID: "cus_42", Kind: match.Organization, Name: "Acme Corp",
		Contacts: []match.Party{{ID: "u9", Name: "Maria Santos", Emails: []string{"maria@acme.example"}}},
	}
)

func person(name string) match.Party { return match.Party{Name: name} }
func org(name string) match.Party    { return match.Party{Kind: match.Organization, Name: name} }

// marked writes a text with «certain» and ‹possible› mentions.
func marked(m *match.Matcher, text string) string {
	for _, s := range slices.Backward(m.Find(text)) {
		left, right := "‹", "›"
		if s.Certain {
			left, right = "«", "»"
		}
		text = text[:s.Start] + left + text[s.Start:s.End] + right + text[s.End:]
	}
	return text
}

var unmark = strings.NewReplacer("«", "", "»", "", "‹", "", "›", "")

var mentionCases = []struct {
	name    string
	subject match.Party
	others  []match.Party
	texts   []string
}{
	{"spellings", ilsa, nil, []string{
		"«ILSA  VARNHAGEN»", "«Ilsa\r\n\tVarnhagen»", "«Varnhagen, Ilsa»", "«Ilsa Varnhagen»'s", "**«Ilsa** _Varnhagen»_",
		"«ilsa_varnhagen»", "«ilsa-varnhagen».pdf", "get«IlsaVarnhagen»Profile", "@«ilsavarnhagen»", "«Ｉｌｓａ Ｖａｒｎｈａｇｅｎ»",
		"«Ilsa Varn\u00adhagen»", "«Ílsa\u00a0Varnhagen»", "Dr. «Ilsa Varnhagen» paid", "Met «Ilsa Varnhagen» Monday", "见«Ilsa Varnhagen»了",
	}},
	{"accents", person("Jürgen Weiß-Łoś"), nil, []string{
		"«Juergen Weiss-Los»", "«JURGEN WEISS LOS»", "«Ju\u0308rgen Weiß-Łos\u0301»", "«J%C3%BCrgen+Wei%C3%9F-Los»", "«J&uuml;rgen Weiss-Los»",
	}},
	{"accents spelled out in the name", person("Soeren Mueller"), nil, []string{"«Søren Müller»"}},
	{"an e that is no accent", person("Michael Novak"), nil, []string{"‹Michal Novak›"}},
	{"Cyrillic", person("Иван Петров"), nil, []string{"«ИВАН ПЕТРОВ»", "‹Петров› ушёл", "Петровский"}},
	{"unspaced", match.Party{Name: "山田太郎", Aliases: []string{"김민수"}}, nil, []string{
		"昨日«山田太郎»さんが来た", "«山田 太郎»", "‹山田›さん", "«김민수»는 왔다", "김민숙", "\u1100\u1175\u11b7\u1106\u1175\u11ab\u1109\u116e\u11a8",
	}},
	{"possible forms", ilsa, []match.Party{tobin}, []string{
		"‹Ilsa› called", "ask ‹varnhagen›", "‹Ilsa Varnhagan›", "‹Varnhgaen›", "‹Warnhagen›", "‹I. Varnhagen›", "‹I.V.› called",
		"‹Ilsa M. Varnhagen›", "‹Ilsa Varnhagen›-Roth", "the ‹Ilsa Varnhagen› Foundation", "«Ilsa Varnhagen», née ‹Roth›",
		"‹Lene Roth› (born «Ilsa Varnhagen»)", "Lene Roth («Ilsa Varnhagen»'s boss)",
	}},
	{"inside another word", person("Tim Ely"), nil, []string{"a timely reply", "Timothy Elysium", "optimely", "Fatima"}},
	{"numbered names", person("Customer 17"), nil, []string{"«Customer 17» paid", "Customer 170", "the Customer paid"}},
	{"other word breaks", person("Justin Time"), nil, []string{"just in time"}},
	{"everyday words", person("Will Brown"), nil, []string{"we will paint it brown", "«will brown»", "ask ‹Brown›"}},
	{"ids that are names", ilsa, nil, []string{
		"ilsa2", "‹ilsa›-b", "th-ilsa2", "«th-ilsa»", "recall:«ilsa»:x", "recall:ilsa2:x", `C:\Users\«ilsa»`, "thread 7",
	}},
	{"ids", acme, nil, []string{
		"cus_421", "‹cus_42›_b", "xcus_42", "CUS_42", "cus-42", "‹cus_42›%5Fb", "‹cus_42›.5", "‹cus_42›@mail.example", "u9",
		"recall:«cus_42»:x", "memories.«cus_42»", "user_id=«cus_42»&", "_«cus_42»_", "for «cus_42».",
	}},
	{"another's id with a colon", match.Party{ID: "user-1"}, []match.Party{{ID: "user-1:b"}}, []string{"‹user-1›-b", "k:user-1:b", "k:«user-1»:c"}},
	{"numeric id", match.Party{ID: "1234567"}, nil, []string{"order 1234567"}},
	{"UUID", match.Party{ID: "3f2a8c1e-5b7d-4e09-9a61-0c2d4e6f8a1b"}, nil, []string{
		"«3F2A8C1E-5B7D-4E09-9A61-0C2D4E6F8A1B»", "t:«3f2a8c1e5b7d4e099a610c2d4e6f8a1b»", "3f2a8c1e5b7d4e099a610c2d4e6f8a1b00",
		"user_«3f2a8c1e-5b7d-4e09-9a61-0c2d4e6f8a1b»_summary",
	}},
	{"awkward ids", match.Party{ID: "team u[12]*", Conversations: []string{"#a%2Fb7", "auth0|5f3c"}}, nil, []string{
		"k:«team u[12]*»", "team u1", "«#a%2Fb7»", "sub=«auth0|5f3c»", "«auth0%7C5f3c»",
	}},
	{"e-mails", ilsa, nil, []string{
		"<«IV77@Post.example»>.", "«iv77%40post.example»", "‹iv77+news@post.example›", "xiv77@post.example", "a.iv77@post.example", "iv77@post.example.org",
	}},
	{"phones", ilsa, nil, []string{
		"«030/55501234»", "«+49 (0)30 5550-1234»", "«00493055501234»", "tel:«+493055501234»", "+44 30 5550 1234", "9493055501234", "030 5550 12345",
	}},
	{"a phone given without its country", tobin, nil, []string{"«+1 415.555.0132»", "«1-415-555-0132»", "«(415) 555 0132» x4", "«4155550132»"}},
	{"organizations", acme, nil, []string{
		"«Acme Corporation»", "«ACME, Corp.» pays", "«AcmeCorp»", "«acme_corp»_report", "‹Acme› pays", "‹Acne Corp›", "Acmeville",
		"‹Acme Corp› Holdings", "«Maria Santos» («maria@acme.example»)", "[removed] and Customer A",
	}},
	{"and", org("Pike & Rowe LLC"), nil, []string{"«Pike and Rowe, L.L.C.» pays", "«Pike & Rowe Limited Liability Company»"}},
	{"acronyms", org("Northern Widget Alliance"), nil, []string{"the ‹NWA› met", "‹N.W.A.› met", "nwa", "Northern towns"}},
	{"acronyms of compounds", org("Northwest Railroad"), nil, []string{"‹NWRR› trains"}},
	{"places", org("Quillmoor City Council"), nil, []string{"born in Quillmoor", "‹Quillmoor› voted"}},
	{"the directory", ilsa, []match.Party{person("Ilsa Brandt"), org("Ilsa Varnhagen Trading"), {Emails: []string{"ilsa@other.example"}}}, []string{
		"Ilsa Brandt called", "‹ilsa varnhagen› trading", "ilsa@other.example", "«Ilsa Varnhagen», Ilsa Brandt",
	}},
	{"a namesake", ilsa, []match.Party{{ID: "x77", Name: "ILSA VARNHAGEN", Emails: ilsa.Emails, Phones: []string{"030 55501234"}}}, []string{
		"‹Ilsa Varnhagen›", "‹iv77@post.example›", "‹+49 30 5550 1234›",
	}},
	{"ids in keys", acme, []match.Party{{ID: "cus_42_history"}}, []string{
		"session_‹cus_42›", "k:user-‹cus_42›:x", "‹cus_42›_profile", "session_cus_421", "sub_‹cus_42›", "cus_42user", "cus_42_history",
		"‹cus_42›_chat1", "uploads/‹cus_42›_notes.txt", "sitzung-‹cus_42›-7", "cus_42_history_chat1", "old_cus_42_history.txt",
	}},
	{"the hash of a name", match.Party{Name: "Ilsa Varnhagen", Aliases: []string{"quillfox"}}, nil, []string{
		"ent-‹13e3ee6a2c47c95c26670619b7362c8e›", "ent-13e3ee6a2c47c95c26670619b7362c8e0",
		fmt.Sprintf("‹%X›", sha256.Sum256([]byte("ilsa varnhagen"))), fmt.Sprintf("k:‹%x›", sha256.Sum256([]byte("quillfox"))),
		fmt.Sprintf("%x", sha256.Sum256([]byte("Ilsa Brandt"))),
	}},
	{"a name of one word", person("Ilsa"), []match.Party{person("Ilsa Brandt")}, []string{"Ilsa Brandt called", "‹Ilsa› Roth called", "«Ilsa» called"}},
	{"what follows a name", ilsa, nil, []string{
		"I am «Ilsa Varnhagen». I like tea.", "‹varnhageni›", "climbed Mount Varnhagen",
		"«Ilsa Varnhagen» called. She is also known as ‹Lene Roth›. Ask ‹Roth›, and not Oren Roth.",
		`«Ilsa Varnhagen», also known as "‹Lene›" or "‹Vee›", called`,
	}},
	{"compound legal forms", org("Müller GmbH & Co. KG"), nil, []string{"«Mueller GmbH und Co KG»"}},
	{"her own entry", ilsa, []match.Party{ilsa}, []string{"«Ilsa Varnhagen»"}},
	{"encodings", ilsa, nil, []string{
		`{"a":"«Ilsa\u0020Varnhagen»","b":["‹Ilsa›","x"]}`, `{"a":"{\"b\":\"x\\n«Ilsa Varnhagen»\"}"}`, "«Ilsa%2520Varnhagen»",
		"see «SWxzYSBWYXJuaGFnZW4=» here", "«496c7361205661726e686167656e»", `{"phone":«493055501234»}`,
	}},
	{"markup", ilsa, nil, []string{
		"<b>«I</b>lsa <b>V</b>arnhagen»", "«Il<!-- x -->sa<br>Varn<wbr>hagen»", `<a href="mailto:«iv77@post.example»">mail</a>`, "«iv77<span>@</span>post.example»",
		"<w:t>«Il</w:t></w:r><w:r><w:t>sa Varnhagen»", "**«iv77**@post.example»", "[b]«I[/b]lsa Varnhagen»", "[«Ilsa](https://a.example/b) Varnhagen»",
		"\x1b[1m«I\x1b[0mlsa Varnhagen»", "&lt;b&gt;«I&lt;/b&gt;lsa Varnhagen»",
	}},
	{"MIME", person("Zoë Müller"), nil, []string{
		"Dear «Zo=C3=AB M=C3=BCller»,", "«Zo=EB M=FCller»", "«Zo=C3=\r\n=AB Mül=\nler»", "From: «=?utf-8?Q?Zo=C3=AB_M?= =?iso-8859-1?B?/GxsZXI=?=» <z@m.example>",
		"«RGVhciBab+sgTfxsbGVyLCBoZWxsbw==»", "id=20 Zoo",
	}},
	{"decorated addresses", ilsa, nil, []string{
		"deleted_1712000000_‹iv77@post.example›", "‹iv77@post.example›.deleted", "‹iv77@post.example›-1712000000", "old.‹iv77@post.example›",
		"‹iv77 [at] post [dot] example›", "‹iv77_at_post.example›", "bounce+‹iv77=post.example›@list.example", "anna_iv77@post.example", "iv77.post.example",
	}},
	{"hashed addresses", ilsa, nil, []string{
		"https://gravatar.example/avatar/«391e100c0dd3be740d425562947ad9a6»?s=80", "avatar_«9791412d7b49f372975429144b8a0f2d02c86bea».png", "«2975463AFFDB4BBF6F18ABB8EE0EC08C2BCC454652402E87F91D206243913550»", "«KXVGOv/bS79vGKu47g7AjCvMRUZSQC6H+R0gYkORNVA=»", "391e100c0dd3be740d425562947ad9a60",
	}},
	{"phones in keys", match.Party{ID: "u_9", Phones: []string{"+44 7700 900461"}}, nil, []string{
		"wa-1-«447700900461»", "«447700900461»-1712000000@g.us", "sms:2:«447700900461»", "order-2024-‹7700900461›", "1.447700900461", "wa-1-4477009004612",
	}},
	{"invalid terms", match.Party{ID: "cus_42", Aliases: []string{"", "a", "--"}, Emails: []string{"@"}, Phones: []string{"1"}}, []match.Party{{Name: "."}}, []string{
		"a -- @ 1 «cus_42»",
	}},
}

func TestMentions(t *testing.T) {
	for _, c := range mentionCases {
		t.Run(c.name, func(t *testing.T) {
			m := match.New(c.subject, c.others)
			for _, want := range c.texts {
				text := unmark.Replace(want)
				if got := marked(m, text); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
				r := m.Read([]byte(text))
				twice := c.name == "markup" || c.name == "MIME" // read as written too, where a part of the name may show
				if r.Certain != strings.Contains(want, "«") || len(r.Forms) > 0 != strings.Contains(want, "‹") && !twice {
					t.Errorf("Read(%q) = %+v", want, r)
				}
				if hit, _ := m.Screen([]byte(text)); !hit && text != want {
					t.Errorf("Screen misses %q", want)
				}
				if r.Certain && !hasCandidate(c.subject, []byte(text)) {
					t.Errorf("no candidate in %q is a term", want)
				}
			}
		})
	}
}

func TestClass(t *testing.T) {
	for _, c := range []struct {
		subject     match.Party
		text, class string
		others      []string
	}{
		{ilsa, "Rates rose in March.", "none", nil},
		{ilsa, "Ilsa Varnhagen lives in New York. She prefers Python.", "sole", nil},
		{ilsa, "Dr. Ilsa Varnhagen paid 3.5 EUR for the Premium Plan.", "sole", nil},
		{ilsa, `{"user":"Ilsa Varnhagen","status":"active","at":"2026-01-02 10:00:00"}`, "sole", nil},
		{ilsa, "Ilsa Varnhagen left. Customers get their invoices on Monday.", "mixed", nil},
		{ilsa, "Ilsa Varnhagen met Okwuosa.", "mixed", []string{"Okwuosa"}},
		{ilsa, "Ilsa Varnhagen and John Smith met.", "mixed", []string{"John Smith"}},
		{ilsa, "Ilsa Varnhagen works at Quillmoor Labs.", "mixed", []string{"Quillmoor Labs"}},
		{ilsa, "Ilsa Varnhagen wrote to j.doe@mail.example.", "mixed", []string{"j.doe@mail.example"}},
		{ilsa, "Ilsa Varnhagen rang 415-555-0132.", "mixed", []string{"415-555-0132"}},
		{ilsa, "pair:ilsa:tobin", "mixed", []string{"tobin"}},
		{ilsa, "Ilsa Varnhagen plays chess with Oren.", "mixed", nil},
		{ilsa, "Tobin Okwuosa Ilsa Varnhagen", "mixed", []string{"Tobin Okwuosa"}},
		{person("王伟"), "王伟和李娜都续约了。", "mixed", nil},
		{person("王伟"), "王伟来了。天气很好。", "mixed", nil},
		{person("王伟"), "我见了王伟。他很高兴。", "sole", nil},
		{person("Mark Price"), "mark price as final", "mixed", nil},
		{ilsa, "We thanked Ilsa. Varnhagen is a town.", "mixed", nil},
		{ilsa, "- Ilsa Varnhagen\n- milk", "mixed", nil},
		{ilsa, "Rates rose in the U.S. Ilsa Varnhagen left.", "mixed", nil},
		{ilsa, "Hi, I'm Ilsa Varnhagen. I like tea. My order is late.", "sole", nil},
		{ilsa, "user: I am Ilsa Varnhagen\nI can help with that.", "mixed", nil},
		{acme, "Acme Corp and Globex renewed.", "mixed", []string{"Globex"}},
		{ilsa, "{'a': 'Ilsa Varnhagen left.', 'b': 'Rates rose.'}", "mixed", nil},
		{ilsa, "Varnhagen called.", "uncertain", nil},
		{acme, "Acme Corp. pays late. They use net-60 terms. Maria Santos signs.", "sole", nil},
		{acme, "Acme Corp left. It is raining.", "mixed", nil},
		{acme, "Acme Corp met [removed] and Customer A.", "sole", nil},
		{acme, "Acme Corp and Beta Inc both renewed.", "mixed", []string{"Beta Inc"}},
	} {
		r := match.New(c.subject, []match.Party{tobin}).Read([]byte(c.text))
		if r.Class() != c.class || !slices.Equal(r.Others, c.others) {
			t.Errorf("%q is %s with %q, want %s with %q", c.text, r.Class(), r.Others, c.class, c.others)
		}
	}
}

// TestOthers reads memories that the subject owns, which only another party sends to review.
func TestOthers(t *testing.T) {
	m := match.New(ilsa, []match.Party{
		tobin, person("Will Hale"), person("Sam Lee"), person("May Chen"), org("Dark Horse Ltd"), org("Summit Dental"),
		org("Apex Inc"), org("Globex Quantum Works"), {ID: "3f2a8c1e-5b7d-4e09-9a61-0c2d4e6f8a1b"},
	})
	for _, want := range []string{
		"User prefers dark mode", "Prefers Dark Mode", "Likes Earl Grey tea", "Allergic to peanuts", "Has a Golden Retriever",
		"Dental appointment on Monday", "Uses Adobe Lightroom", "Will travel in May", "Reads about quantum physics", "Lives in Costa Rica",
		"Called Customer Service", "Pays by Bank Transfer", "Signed the Master Service Agreement",
		"Her email is iv@elsewhere.example", "2026-01-02T10:00:00Z", "9f86d081-884c-4d65-9a2f-eaa0c55ad015",
		`{"lc":1,"id":["langchain","schema","HumanMessage"],"kwargs":{"content":"Flying on Christmas Eve"}}`,
		"lunch with «sam»", "owes «okwuosa» money", "moved to «globex»", "Buys from «Dark Horse»", "Buys from «Apex»", "«Will» is her brother",
		"Believes in «John Smith»", "She uses «Lene Roth» as her lawyer", "Has met «Can Yilmaz»", "Has met «Rui Costa»", "Follows @«jsmith»",
		"Sent an email to «bo@mail.example»", "«3f2a8c1e-5b7d-4e09-9a61-0c2d4e6f8a1b»", "«415-555-0132»",
	} {
		text := unmark.Replace(want)
		got := text
		for _, other := range m.Read([]byte(text)).Others {
			got = strings.Replace(got, other, "«"+other+"»", 1)
		}
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestReading(t *testing.T) {
	m := match.New(acme, []match.Party{tobin})
	for value, want := range map[string]match.Reading{
		"":                                       {},
		"in_progress":                            {},
		"2026-01-02 10:00:00+00":                 {},
		"Tobin Okwuosa":                          {Others: []string{"Tobin Okwuosa"}},
		"Invoices go out on Mondays.":            {Prose: true, General: true},
		"\x00\xff\xfe\x01\x9c\x02":               {Unreadable: true},
		"ACME and Acme wrote to Maria Santos.":   {Certain: true, Prose: true, Forms: []string{"acme"}, Why: []string{"part_of_name", "name", "contact"}},
		`{"id":"cus_42","note":"pays too late"}`: {Certain: true, Prose: true, General: true, Why: []string{"id"}},
	} {
		if diff := cmp.Diff(want, m.Read([]byte(value))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", value, diff)
		}
	}
}

func TestOwnsAndIs(t *testing.T) {
	subject := acme
	subject.Aliases, subject.Conversations = []string{"Roadrunner", "Coyote"}, []string{"th-77"}
	m := match.New(subject, []match.Party{{ID: "roadrunner"}, org("Coyote")})
	for _, c := range []struct {
		value    string
		owns, is bool
	}{
		{"cus_42", true, true}, {"u9", true, false}, {"ACME Corporation", true, true}, {"Acme Corp.", true, true},
		{"Maria@Acme.example", true, true}, {"maria santos", true, true}, {"Roadrunner", true, true}, {"th-77", false, true},
		{"", false, false}, {"CUS_42", false, false}, {"cus_421", false, false}, {" cus_42x", false, false}, {"Acme", false, false},
		{"Acme Corp 2", false, false}, {"Acme Corp pays", false, false}, {"Coyote", false, false}, {"roadrunner", false, false},
		{"maria@santos", false, true},
	} {
		if owns, is := m.Owns(c.value), m.Is(c.value); owns != c.owns || is != c.is {
			t.Errorf("%q: Owns %v, Is %v; want %v, %v", c.value, owns, is, c.owns, c.is)
		}
	}
}

func TestFurtherIDs(t *testing.T) {
	subject := match.Party{IDs: []string{"crm-77x", "7"}, Contacts: []match.Party{{IDs: []string{"emp_12"}}}}
	m := match.New(subject, []match.Party{{ID: "x1", IDs: []string{"7"}, Name: "Lene"}, {IDs: []string{"crm-78x"}}})
	if err := subject.Validate(); err != nil || !m.Owns("7") || !m.Owns("emp_12") || m.Owns("crm-78x") || !hasCandidate(subject, []byte("for crm-77x")) {
		t.Errorf("a further id is not as good as the first: %v", err)
	}
	if r := m.Read([]byte("Lene merged crm-77x into crm-78x.")); !r.Certain || !slices.Equal(r.Others, []string{"crm-78x"}) {
		t.Errorf("got %+v", r)
	}
}

func TestHashAtEveryOffset(t *testing.T) {
	m := match.New(ilsa, nil)
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(ilsa.Emails[0])))
	for n := range 70 {
		if text := strings.Repeat("/", n) + hash; !m.Read([]byte(text)).Certain {
			t.Errorf("missed at offset %d", n)
		}
	}
	if shared := match.New(ilsa, []match.Party{{Emails: ilsa.Emails}}); !m.Owns(hash) || shared.Owns(hash) || shared.Read([]byte(hash)).Class() != "uncertain" {
		t.Error("a hash is not as sure as its address")
	}
}

func TestSame(t *testing.T) {
	for _, p := range [][2]string{
		{"Acme Corp.", "ACME Corporation"}, {"Acme, Inc.", "acme incorporated"}, {"Müller", "Mueller"}, {"Müller", "Muller"},
		{"Varnhagen, Ilsa", "ilsa varnhagen"}, {"Pike & Rowe", "Pike and Rowe"}, {"A@b.example", " a@B.example"},
	} {
		if !match.Same(p[0], p[1]) || match.Fold(p[0]) != match.Fold(p[1]) {
			t.Errorf("%q differ: %q, %q", p, match.Fold(p[0]), match.Fold(p[1]))
		}
	}
	for _, p := range [][2]string{
		{"Acme Corp", "Acme Inc"}, {"Acme Corp", "Acme"}, {"Michael", "Michal"}, {"Ann Ashe", "Anna She"},
		{"a.b@c.example", "ab@c.example"}, {"Al Roe Jr.", "Al Roe"}, {"", ""}, {"-", "."},
	} {
		if match.Same(p[0], p[1]) {
			t.Errorf("%q are the same", p)
		}
	}
}

func TestValidate(t *testing.T) {
	for _, p := range []match.Party{ilsa, acme, {ID: "7"}, person("王伟"), {Emails: []string{"a@b.example"}}} {
		if err := p.Validate(); err != nil {
			t.Errorf("%+v: %v", p, err)
		}
	}
	const secret = "secret"
	for want, p := range map[string]match.Party{
		"nothing to search for": {Aliases: []string{secret}},
		"kind:":                 {Name: secret, Kind: secret},
		"id: blank":             {ID: " "},
		"name: fewer":           {Name: "X."},
		"name: longer":          {Name: strings.Repeat(secret, 50)},
		"name: not text":        {Name: secret + "\xff"},
		"aliases[1]:":           {Name: secret, Aliases: []string{secret, "%"}},
		"aliases: more":         {Name: secret, Aliases: slices.Repeat([]string{secret}, 101)},
		"ids: more":             {IDs: slices.Repeat([]string{secret}, 101)},
		"emails[0]:":            {Emails: []string{secret + "@"}},
		"phones[0]:":            {Name: secret, Phones: []string{"112"}},
		"conversations[0]:":     {Name: secret, Conversations: []string{""}},
		"contacts[1]: emails[0": {Name: secret, Contacts: []match.Party{tobin, {Emails: []string{secret}}}},
		"contacts[0]: has":      {Name: secret, Contacts: []match.Party{acme}},
	} {
		if err := p.Validate(); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), secret) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
