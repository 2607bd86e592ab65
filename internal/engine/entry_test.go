package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestHerEntryInHisAddressBookLosesAllThatItTellsOfHer(t *testing.T) {
	r := newRig(t, tables("contacts id user_id name email born# note", "leads id first_name last_name note", "chats id user_id name note"),
		"name: contacts, owner: user_id", "name: leads", "name: chats, owner: user_id")
	lene := "id=2|user_id=u_1002|name=Lene Roth|email=lene@r.example|born=1990|note=She skis."
	r.put("contacts", lene, "id=1|user_id=u_1002|name=Ilsa Varnhagen|email=ilsa@v.example|born=1980|note=lupus",
		"id=3|user_id=u_1002|name=Mum|email=ilsa@v.example|note=dementia")
	r.put("chats", "id=1|user_id=u_1002|name=Ilsa Varnhagen|note=Standup moves to ten.")
	r.put("leads", "id=1|first_name=Ilsa|last_name=Varnhagen|note=She wants a gastric band.", "id=2|first_name=Lene|last_name=Roth|note=skis")
	r.erase(ilsa).decide(erasure.Redact).isUnmapped("contacts.email", "leads", "leads.first_name")
	r.holds("contacts", lene)
	r.holds("chats", "id=1|user_id=u_1002|name=|note=Standup moves to ten.")
	r.holds("leads", "id=2|first_name=Lene|last_name=Roth|note=skis")
}

func TestASourceIsFollowedByItsUUIDInCapitals(t *testing.T) {
	r := newRig(t, tables("devices id user_id", "pings id device place"), "name: devices, owner: user_id", "name: pings, source: {field: device, of: devices}")
	device, ping := "id=8e2f0a52-3c1e-4b7a-9a55-0c2f6e8b1a22|user_id=u_1002", "id=2|device=8E2F0A52-3C1E-4B7A-9A55-0C2F6E8B1A22|place=park"
	r.put("devices", device, "id=7d1f0a52-3c1e-4b7a-9a55-0c2f6e8b1a11|user_id=u_1001")
	r.put("pings", ping, "id=1|device=7D1F0A52-3C1E-4B7A-9A55-0C2F6E8B1A11|place=oncology wing")
	r.erase(ilsa).is(erasure.Erased)
	r.holds("devices", device)
	r.holds("pings", ping)
}

func TestAConversationIsOneWhateverTheCaseOfItsUUID(t *testing.T) {
	const hers, hersUpper = "9d1f0a52-3c1e-4b7a-9a55-0c2f6e8b1a11", "9D1F0A52-3C1E-4B7A-9A55-0C2F6E8B1A11"
	const shared, sharedUpper = "8d1f0a52-3c1e-4b7a-9a55-0c2f6e8b1a11", "8D1F0A52-3C1E-4B7A-9A55-0C2F6E8B1A11"
	r := newRig(t, tables("messages id user_id chat body"), "name: messages, owner: user_id, conversation: chat")
	notice := "id=5|chat=" + shared + "|body=The calendar is up to date."
	r.put("messages", "id=1|user_id=u_1001|chat="+hersUpper+"|body=I have lupus.", "id=2|chat="+hers+"|body=Get some rest.",
		"id=3|user_id=u_1001|chat="+shared+"|body=I keep ferrets.", "id=4|user_id=u_1002|chat="+sharedUpper+"|body=Ferrets bite. I sold my car.", notice)
	r.erase(ilsa).waits("messages 4 echo").decide(erasure.Redact).is(erasure.Erased)
	r.holds("messages", "id=4|user_id=u_1002|chat="+sharedUpper+"|body=I sold my car.", notice)
}
