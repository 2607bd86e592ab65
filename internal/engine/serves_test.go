package engine_test

import (
	"testing"

	"unrecall/internal/erasure"
)

func TestHerRowThatServesAnotherCustomerWaits(t *testing.T) {
	for name, config := range map[string][2]string{"a foreign key": {">users", ""}, "refers": {"", ", refers: redeemed_by"}, "nothing": {}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, tables(users, "cards id user_id>users redeemed_by"+config[0]+" code cents# greeting"), people, "name: cards, owner: user_id"+config[1])
			r.put("users", her, him)
			r.put("cards", "id=1|user_id=u_1001|redeemed_by=u_1002|code=GIFT-7K2|cents=5000|greeting=From my hospital bed.",
				"id=2|user_id=u_1001|code=GIFT-8L3|cents=100", "id=3|user_id=u_1001|redeemed_by=u_1001|code=GIFT-9M4|cents=100")
			r.erase(ilsa, dryRun).waits("cards 1 serves_other")
			r.erase(ilsa, policy(erasure.Redact)).waits("cards 1 unmapped").decide(erasure.Redact).isUnmapped("cards.redeemed_by")
			r.holds("cards", "id=1|redeemed_by=u_1002|code=GIFT-7K2|cents=5000|greeting=")
			r.holds("users", him)
		})
	}
}

func TestAPartOfHerOrderThatServesAnotherCustomerWaits(t *testing.T) {
	r := newRig(t, tables(users, "orders id user_id>users", "vouchers id order_id>orders recipient_id>users balance# sender_ip greeting"),
		people, "name: orders, owner: user_id", "name: vouchers, source: {field: order_id, of: orders}, refers: {field: recipient_id, as: party}")
	r.put("users", her, him)
	r.put("orders", "id=1|user_id=u_1001")
	r.put("vouchers", "id=1|order_id=1|recipient_id=u_1002|balance=50|sender_ip=192.0.2.1|greeting=From my hospital bed.", "id=2|order_id=1|balance=5")
	r.erase(ilsa).waits("vouchers 1 serves_other").decide(erasure.Redact).is(erasure.Erased)
	r.holds("vouchers", "id=1|recipient_id=u_1002|balance=50|sender_ip=|greeting=")
	r.holds("orders")
}

func TestHerRowsThatCostNobodyElseAnythingJustGo(t *testing.T) {
	r := newRig(t, tables("users id email sponsor>users", "doctors id name", "staff id name", "tickets id user_id assignee_id>users handler>staff updated_by>users body",
		"follows user_id whom*>users", "letters id user_id recipient_id>users body", "alerts id user_id actor_id>users peer>users total_tokens#"),
		people+", refers: sponsor", "name: doctors, shared: true", "name: staff, owner: id", "name: tickets, owner: user_id, refers: [assignee_id, handler, updated_by]",
		"name: follows, owner: user_id, refers: whom", "name: letters, owner: user_id, refers: recipient_id", "name: alerts, owner: user_id, refers: [actor_id, peer]")
	r.put("users", him, her+"|sponsor=u_1002")
	r.put("staff", "id=s_1")
	r.put("tickets", "id=1|user_id=u_1001|assignee_id=u_1002|handler=s_1|updated_by=u_1002|body=I have lupus.")
	r.put("follows", "user_id=u_1001|whom=u_1002")
	r.put("letters", "id=1|user_id=u_1001|recipient_id=u_1002|body=I have lupus.")
	r.put("alerts", "id=1|user_id=u_1001|actor_id=u_1002|peer=u_1002|total_tokens=2")
	r.erase(ilsa).is(erasure.Erased).counts(erasure.Destination{Found: 5, Deleted: 5})
}

func TestASecondOwnerKeepsWhatServesThemAndNotHerWords(t *testing.T) {
	r := newRig(t, tables(users, "transfers id sender_id>users recipient_id>users points# memo", "bookings id user_id>users guest_id>users remark"),
		people, "name: transfers, owner: [sender_id, recipient_id]", "name: bookings, owner: [user_id, guest_id]")
	r.put("users", her, him)
	r.put("transfers", "id=1|sender_id=u_1001|recipient_id=u_1002|points=50|memo=For the ride to the clinic.", "id=2|sender_id=u_1002|recipient_id=u_1001|points=20|memo=For lunch.")
	r.put("bookings", "id=1|user_id=u_1001|guest_id=u_1002|remark=I need a wheelchair.", "id=2|user_id=u_1002|guest_id=u_1001|remark=It is my birthday.")
	r.erase(ilsa, policy(erasure.Redact)).waits("transfers 1 unmapped", "bookings 1 unmapped").decide(erasure.Redact).isUnmapped("transfers.recipient_id", "bookings.guest_id")
	r.holds("transfers", "id=1|recipient_id=u_1002|points=50|memo=", "id=2|sender_id=u_1002|points=20|memo=For lunch.")
	r.holds("bookings", "id=1|guest_id=u_1002|remark=", "id=2|user_id=u_1002|remark=It is my birthday.")
}

func TestHerLoanAndHerLeaseWaitForTheOtherParty(t *testing.T) {
	r := newRig(t, tables(users, "loans id borrower_id>users lender_id>users principal#", "leases id user_id>users co_tenant_id>users door_code user_income# co_tenant_iban"),
		people, "name: loans, owner: borrower_id", "name: leases, owner: user_id")
	r.put("users", her, him)
	r.put("loans", "id=1|borrower_id=u_1001|lender_id=u_1002|principal=900")
	r.put("leases", "id=1|user_id=u_1001|co_tenant_id=u_1002|door_code=1234|user_income=31000|co_tenant_iban=DE02")
	r.erase(ilsa).waits("loans 1 serves_other", "leases 1 serves_other").decide(erasure.Redact).isUnmapped("loans.lender_id", "leases.co_tenant_id")
	r.holds("loans", "id=1|lender_id=u_1002|principal=900")
	r.holds("leases", "id=1|co_tenant_id=u_1002|door_code=1234|co_tenant_iban=DE02")
}

func TestHerBookingAndHerVoucherWaitForTheOtherParty(t *testing.T) {
	r := newRig(t, tables(users, "bookings id user_id>users host_id>users total# host_notes", "vouchers id user_id>users claimed_by>users code"),
		people, "name: bookings, owner: user_id", "name: vouchers, owner: user_id")
	r.put("users", her, him)
	r.put("bookings", "id=1|user_id=u_1001|host_id=u_1002|total=300|host_notes=The guest needs dialysis.")
	r.put("vouchers", "id=1|user_id=u_1001|claimed_by=u_1002|code=GIFT-7K2")
	r.erase(ilsa).waits("bookings 1 serves_other", "vouchers 1 serves_other").decide(erasure.Redact).isUnmapped("bookings.host_id", "vouchers.claimed_by")
	r.holds("bookings", "id=1|host_id=u_1002|total=300|host_notes=")
	r.holds("vouchers", "id=1|claimed_by=u_1002|code=GIFT-7K2")
}

func TestAJointAccountKeepsItsNumberWhicheverHolderGoes(t *testing.T) {
	r := newRig(t, tables(users, "bank_accounts id user_id>users joint_holder_id>users iban balance# tax_number"), people, "name: bank_accounts, owner: user_id, refers: {field: joint_holder_id, as: party}")
	r.put("users", her, him)
	r.put("bank_accounts", "id=1|user_id=u_1001|joint_holder_id=u_1002|iban=DE89|balance=50|tax_number=QQ12", "id=2|user_id=u_1002|joint_holder_id=u_1001|iban=DE02|balance=9")
	r.erase(ilsa).waits("bank_accounts 1 serves_other").decide(erasure.Redact).is(erasure.Erased)
	r.holds("bank_accounts", "id=1|joint_holder_id=u_1002|iban=DE89|balance=50|tax_number=", "id=2|user_id=u_1002|iban=DE02|balance=9")
}

func TestMoneyOwedToHimWaitsUnderAnyUsualName(t *testing.T) {
	for _, name := range []string{"cost", "total_cost", "grand_total", "total_usd", "total_due"} {
		t.Run(name, func(t *testing.T) {
			r := numbered(t, "bookings id user_id#>users host_id#>users host_payout_info "+name+"#", "name: bookings, owner: user_id")
			r.put("bookings", "id=1|user_id=42|host_id=7|host_payout_info=DE07|"+name+"=300")
			r.erase(byEmail).waits("bookings 1 serves_other").decide(erasure.Redact).isUnmapped("bookings.host_id")
			r.holds("bookings", "id=1|host_id=7|host_payout_info=DE07|"+name+"=300")
		})
	}
}
