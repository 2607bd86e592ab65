package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestWhatAnotherWroteOfHerGoesWithHerID(t *testing.T) {
	for name, c := range map[string]struct{ table, field, config string }{
		"a reference":   {"remarks", "about_user_id", "owner: author_id, refers: about_user_id"},
		"a foreign key": {"flags", "reported_user_id", "owner: author_id"},
		"an owner":      {"user_notes", "user_id", "owner: [user_id, author_id]"},
		"a verdict":     {"reviews", "host_id", "owner: author_id, refers: host_id"},
		"a block":       {"blocks", "blocked_user_id", "owner: author_id"},
		"a write-up":    {"call_summaries", "customer_id", "owner: author_id, refers: customer_id"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(users, c.table+" id author_id>users "+c.field+">users body"), people, "name: "+c.table+", "+c.config)
			r.put("users", her, him)
			his := "id=2|author_id=u_1002|" + c.field + "=u_1002|body=Likes kayaks."
			r.put(c.table, his, "id=1|author_id=u_1002|"+c.field+"=u_1001|body=She is bankrupt and lives at 12 Mill Lane.")
			r.erase(ilsa, policy(erasure.Redact)).waits(c.table + " 1 about_them").decide(erasure.Redact).isUnmapped(c.table + "." + c.field)
			r.holds(c.table, his)
			r.holds("users", him)
		})
	}
}

func TestATextOnHerNeedsNoSpaces(t *testing.T) {
	r := newRig(t, tables(users, "remarks id author_id>users about_id>users body"), people, "name: remarks, owner: author_id")
	r.put("users", her, him)
	r.put("remarks", "id=1|author_id=u_1002|about_id=u_1001|body=糖尿病で毎週通院している。")
	r.erase(ilsa).waits("remarks 1 about_them").decide(erasure.Redact).isUnmapped("remarks.about_id")
	r.holds("remarks")
	r.holds("users", him)
}

func TestHisTextThatIsKeptLosesOnlyTheReference(t *testing.T) {
	r := newRig(t, tables(users, "remarks id author_id>users about_id>users body"), people, "name: remarks, owner: author_id")
	r.put("users", her, him)
	r.put("remarks", "id=1|author_id=u_1002|about_id=u_1001|body=Order more frames.")
	r.erase(ilsa).waits("remarks 1 about_them").decide(erasure.Keep).isUnmapped("remarks.about_id")
	r.holds("remarks", "id=1|author_id=u_1002|body=Order more frames.")
	r.holds("users", him)
}

func TestHisNoteThatSheOnlyHandledIsNotAboutHer(t *testing.T) {
	r := newRig(t, tables(users, "notes id author_id>users shared_with_user_id>users flagged_by>users body"), people, "name: notes, owner: author_id, refers: [shared_with_user_id, flagged_by]")
	r.put("users", her, him)
	r.put("notes", "id=1|author_id=u_1002|shared_with_user_id=u_1001|flagged_by=u_1001|body=Kayaks tip over.")
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("notes", "id=1|author_id=u_1002|body=Kayaks tip over.")
}

func TestHerParticularsLeaveHisRecordWithHerID(t *testing.T) {
	for name, config := range map[string]string{
		"a reference": "owner: payer_id", "an owner": "owner: [payer_id, payee_id]", "retained": "owner: payer_id, retain: {fields: cents, ground: tax law}",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(users, "bills id payer_id>users payee_id>users cents# payer_iban payee_iban! payee_address1 payee_telephone payee_details{} payee_status"), people, "name: bills, "+config)
			r.put("users", her, him)
			r.put("bills", "id=1|payer_id=u_1002|payee_id=u_1001|cents=50|payer_iban=DE02|payee_iban=DE89|payee_address1=12 Mill Lane|payee_status=paid"+
				`|payee_telephone=0113 496 0000|payee_details={"dob":"1984-03-02"}`)
			r.erase(ilsa).waits("bills 1 particulars").decide(erasure.Redact).isUnmapped("bills.payee_id")
			r.holds("bills", "id=1|payer_id=u_1002|cents=50|payer_iban=DE02|payee_iban=|payee_status=paid")
		})
	}
}

func TestHisNoticeWithAnExcerptOfHerWordsWaits(t *testing.T) {
	r := newRig(t, tables(users, "notifications id user_id>users actor_id>users data{}"), people, "name: notifications, owner: user_id, refers: actor_id")
	r.put("users", her, him)
	r.put("notifications", `id=1|user_id=u_1002|actor_id=u_1001|data={"preview":"I want my money back"}`, `id=2|user_id=u_1002|actor_id=u_1001|data={"text":"New like"}`)
	r.erase(ilsa).waits("notifications 1 about_them").decide(erasure.Redact).isUnmapped("notifications.actor_id")
	r.holds("notifications", `id=2|user_id=u_1002|data={"text":"New like"}`)
}

func TestASummaryThatBothOwnKeepsHisPart(t *testing.T) {
	r := newRig(t, tables(users, "summaries id user_id>users member_id>users body"), people, "name: summaries, owner: [user_id, member_id]")
	r.put("users", her, him)
	r.put("summaries", "id=1|user_id=u_1001|member_id=u_1002|body=Ilsa Varnhagen has lupus. The kayak trip is in May.")
	r.erase(ilsa, policy(erasure.Redact)).is(erasure.Erased)
	r.holds("summaries", "id=1|member_id=u_1002|body=The kayak trip is in May.")
}

func TestHisReviewOfWhatSheSoldLosesOnlyHerID(t *testing.T) {
	r := newRig(t, tables(users, "reviews id user_id>users seller_id>users seller_order_details body"), people, "name: reviews, owner: user_id, refers: seller_id")
	r.put("users", her, him)
	r.put("reviews", "id=1|user_id=u_1002|seller_id=u_1001|seller_order_details=A1|body=The kettle boils fast.")
	r.erase(ilsa).is(erasure.Erased)
	r.holds("reviews", "id=1|user_id=u_1002|seller_order_details=A1|body=The kettle boils fast.")
}

func TestHisEntryForHerLosesHerDetails(t *testing.T) {
	r := newRig(t, tables(users, "contacts id user_id>users contact_user_id>users updated_by>users phone_number birthday notes job_title list_name user_email"), people, "name: contacts, owner: user_id, refers: [contact_user_id, updated_by]")
	r.put("users", her, him)
	r.put("contacts", "id=1|user_id=u_1002|contact_user_id=u_1001|phone_number=0113 496 0000|birthday=1984-03-02|notes=Has lupus.|job_title=Nurse|list_name=Club|user_email=t@m.example",
		"id=2|user_id=u_1002|updated_by=u_1001|phone_number=0113 496 0001")
	r.erase(ilsa).waits("contacts 1 particulars").decide(erasure.Redact).isUnmapped("contacts.contact_user_id")
	r.holds("contacts", "id=1|user_id=u_1002|list_name=Club|user_email=t@m.example", "id=2|user_id=u_1002|phone_number=0113 496 0001")
}

func TestHisGiftLosesTheAddressThatItWentTo(t *testing.T) {
	r := newRig(t, tables(users, "gifts id user_id>users recipient_id>users shipping_address ship_to_city delivery_instructions ship_from_city shipping_method billing_address"), people, "name: gifts, owner: user_id")
	r.put("users", her, him)
	const his = "|ship_from_city=York|shipping_method=post|billing_address=1 High Street"
	r.put("gifts", "id=1|user_id=u_1002|recipient_id=u_1001|shipping_address=12 Mill Lane|ship_to_city=Leeds|delivery_instructions=Key under the mat."+his)
	r.erase(ilsa).waits("gifts 1 particulars").decide(erasure.Redact).isUnmapped("gifts.recipient_id")
	r.holds("gifts", "id=1|user_id=u_1002"+his)
}

func TestHisPaymentLosesHerDetailsWhereOneFieldHasThemAll(t *testing.T) {
	r := numbered(t, "payments id user_id#>users payee_id#>users payee_contact_info payee_data{} payee_profile_url", "name: payments, owner: user_id")
	r.put("payments", `id=1|user_id=7|payee_id=42|payee_contact_info=12 Mill Lane|payee_data={"iban":"DE89"}|payee_profile_url=/p/illy`)
	r.erase(byEmail).waits("payments 1 particulars").decide(erasure.Redact).isUnmapped("payments.payee_id")
	r.holds("payments", "id=1|user_id=7")
}

func TestAComplaintOrAReviewOfHerAsASellerWaits(t *testing.T) {
	for _, table := range []string{"complaints", "seller_reviews"} {
		t.Run(table, func(t *testing.T) {
			r := numbered(t, table+" id user_id#>users seller_id#>users body", "name: "+table+", owner: user_id")
			r.put(table, "id=1|user_id=7|seller_id=42|body=She was drunk and lives at 12 Mill Lane.")
			r.erase(byEmail).waits(table + " 1 about_them")
		})
	}
}

func TestHisOwnEntryKeepsHisDetails(t *testing.T) {
	for table, field := range map[string]string{"attendees": "guest_id", "emergency_contacts": "patient_id", "dependents": "employee_id", "passengers": "customer_id"} {
		t.Run(table, func(t *testing.T) {
			r := numbered(t, table+" id user_id#>users "+field+"#>users name phone", "name: "+table+", owner: user_id, refers: "+field)
			r.put(table, "id=1|user_id=7|"+field+"=42|name=Tobin|phone=0113 496 0007")
			r.erase(byEmail, policy(erasure.Redact)).is(erasure.Erased)
			r.holds(table, "id=1|user_id=7|name=Tobin|phone=0113 496 0007")
		})
	}
}

func TestHerEntryForHimKeepsHisDetailsAndLosesHers(t *testing.T) {
	r := numbered(t, "guests id user_id#>users guest_id#>users name ip card_last4", "name: guests, owner: user_id")
	r.put("guests", "id=1|user_id=42|guest_id=7|name=Tobin|ip=10.4.4.42|card_last4=4242")
	r.erase(byEmail).waits("guests 1 serves_other").decide(erasure.Redact).isUnmapped("guests.guest_id")
	r.holds("guests", "id=1|guest_id=7|name=Tobin|ip=|card_last4=")
}
