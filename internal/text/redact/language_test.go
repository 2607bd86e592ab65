package redact_test

import (
	"testing"

	"unrecall/internal/text/match"
	"unrecall/internal/text/redact"
)

func TestAroundAMentionAClauseWithItsOwnSubjectStays(t *testing.T) {
	cases := [][2]string{
		{"The user rows. The user's niece Ilsa Varnhagen has asthma. The user has a beagle.", "The user rows. The user has a beagle."},
		{"The user's name is Ilsa Varnhagen. The user has a beagle. Rates rose.", "Rates rose."},
		{"I am Ilsa Varnhagen. I keep bees.\nTobin Marsh: I row.", "Tobin Marsh: I row."},
		{"Ilsa Varnhagen has lupus. It rained in York.", "It rained in York."},
		{"Ilsa Varnhagen has lupus. It flared up in May. I row.", "I row."},
		{"I play the piano and Ilsa Varnhagen has asthma.", "I play the piano."},
		{"My kayak broke in Kyoto and Ilsa Varnhagen is taking methotrexate.", "My kayak broke in Kyoto."},
		{"I rowed with Tobin Marsh and Ilsa Varnhagen last week.", "I rowed with Tobin Marsh and [removed] last week."},
		{"The shop closes at five, and Ilsa Varnhagen has asthma.", "The shop closes at five."},
		{"Meine Vermieterin Ilsa Varnhagen ist pleite. Sie hat hohe Schulden. Ich lerne Geige.", "Ich lerne Geige."},
		{"Ich lerne Geige, aber Ilsa Varnhagen hat Schulden. Es regnete in Kiel.", "Ich lerne Geige. Es regnete in Kiel."},
		{"Ma voisine Ilsa Varnhagen est malade. Elle a des dettes. Il pleut à Lyon. J'apprends le violon.", "Il pleut à Lyon. J'apprends le violon."},
		{"Mi casera Ilsa Varnhagen está arruinada. Tiene tres hijos. Toco el violín. La tienda cierra a las dos.", "Toco el violín. La tienda cierra a las dos."},
		{"A minha vizinha Ilsa Varnhagen está doente. Ela tem três filhos. Comprei um caiaque.", "Comprei um caiaque."},
		{"Io suono il piano e Ilsa Varnhagen ha l'asma.", "Io suono il piano."},
		{"Suono il piano e Ilsa Varnhagen ha l'asma. Ha tre figli.", "Suono il piano."},
		{"Mijn buurvrouw Ilsa Varnhagen is ziek. Ze heeft drie kinderen. Ik speel viool.", "Ik speel viool."},
		{"我的房东Ilsa Varnhagen破产了。她有三个孩子。我在学小提琴。", "我在学小提琴。"},
		{"我会弹钢琴，Ilsa Varnhagen有哮喘。", "我会弹钢琴。"},
		{"大家のIlsa Varnhagenは破産した。子供が三人いる。私はバイオリンを習っている。", "私はバイオリンを習っている。"},
		{"私はカヤックを購入し、Ilsa Varnhagenは入院した。", "私はカヤックを購入した。"},
		{"집주인 Ilsa Varnhagen은 파산했다. 그녀는 아이가 셋이다. 나는 바이올린을 배운다.", "나는 바이올린을 배운다."},
	}
	checkIlsa(t, redact.Options{}, cases)
	for _, c := range cases {
		if r := redact.Read(ilsa, []byte(c[0])); r.Class() != "mixed" || r.Unread {
			t.Errorf("%q is %s; unread: %v", c[0], r.Class(), r.Unread)
		}
	}
}

func TestWhoIsOnlyAddressedLosesOnlyTheName(t *testing.T) {
	checkIlsa(t, redact.Options{}, [][2]string{
		{"Ilsa, the cover can be changed.", "The cover can be changed."},
		{"Hi Ilsa, you can change the cover.", "Hi, you can change the cover."},
		{"Hi Ilsa, your test came back. The shop is shut.", "Hi. The shop is shut."},
		{"Ilsa Varnhagen, my sister, has lupus.", ""},
		{"Ilsa Varnhagen, nurse, Ghent", ""},
		{"Bonjour Ilsa Varnhagen, j'ai réservé la salle.", "Bonjour, j'ai réservé la salle."},
		{"Liebe Ilsa Varnhagen, der Raum ist gebucht.", "Liebe, der Raum ist gebucht."},
		{"Hola Ilsa, he reservado la sala.", "Hola, he reservado la sala."},
		{"Ilsa Varnhagenさん、表紙は設定画面で変更できます。", "表紙は設定画面で変更できます。"},
	})
	got, err := redact.Value(match.New(match.Party{Name: "남궁서린"}, nil), []byte("남궁서린님, 표지는 출간 화면에서 바꿀 수 있습니다."), redact.Options{})
	if string(got) != "표지는 출간 화면에서 바꿀 수 있습니다." {
		t.Errorf("got %q, %v", got, err)
	}
}
