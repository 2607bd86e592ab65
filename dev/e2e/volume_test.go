package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"unrecall/internal/erasure"
)

func TestOverHalfOfATableWaitsForApprovalAndThenAllOfItGoes(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT 'n' || n, 'ilsa', 'A note.' FROM generate_series(2, 2350) n;")
	p.configure(appWith())
	status := p.erase(erasure.AwaitingApproval, forIlsa()...)
	if !strings.Contains(status.Why, "2350 of the 2351") {
		t.Errorf("it waits because %s", status.Why)
	}
	p.has("SELECT count(*)::text FROM memories", "2351")

	p.ok("approve", status.Case)
	p.wait(erasure.Erased, status.Case)
	p.remembers()
	if receipt := p.receipt(status.Case); !receipt.Approved || receipt.Destinations[0].Deleted != 2350 || receipt.FollowUps != 0 {
		t.Errorf("the receipt is %+v", receipt)
	}
}

func TestMoreVectorsThanTheServersCapWaitForApprovalAndThenAllGo(t *testing.T) {
	t.Parallel()
	r, class := newRig(t), newVectorClass(t, false)
	class.add(3, "", "tobin", "Likes short answers.")
	his := class.objects("")
	class.add(12_000, "", "ilsa", "A note.")
	r.configure("destinations:\n" + class.destination(`url: "${WEAVIATE_URL}", grpc: "${WEAVIATE_GRPC}"`))
	status := r.erase(erasure.AwaitingApproval, forIlsa()...)
	if !strings.Contains(status.Why, "12000 records") || !strings.Contains(status.Why, "limit is 10000") {
		t.Errorf("it waits because %s", status.Why)
	}

	r.ok("approve", status.Case)
	r.tallies(r.wait(erasure.Erased, status.Case), "vectors verified 12000/12000/0")
	sameSet(t, "vectors", class.objects(""), his...)
}

func TestHisRecordsAreUntouchedAndHersGoFromEveryReplica(t *testing.T) {
	t.Parallel()
	p := newTables(t, "INSERT INTO memories SELECT owner || '-' || n, owner, 'A note.' FROM generate_series(2, 3) n, unnest('{ilsa,tobin}'::text[]) owner;")
	class := newVectorClass(t, false)
	class.add(3, "", "tobin", "A note.")
	const rows = "SELECT m::text || xmin FROM memories m"
	hisRows, hisVectors := p.column(rows+" WHERE owner = 'tobin'"), class.objects("")
	class.add(3, "", "ilsa", "A note.")

	weaviate, err := url.Parse(class.url)
	must(t, err)
	var deletes atomic.Int32
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			if deletes.Add(1); r.URL.Query().Get("consistency_level") != "ALL" {
				t.Errorf("a delete did not ask for every replica: %s", r.URL)
			}
		}
		httputil.NewSingleHostReverseProxy(weaviate).ServeHTTP(w, r)
	}))
	defer proxy.Close()
	p.configure(appWith() + class.destination(`url: "`+proxy.URL+`"`))

	p.tallies(p.erase(erasure.Erased, forIlsa()...), "app verified 3/3/0", "vectors verified 3/3/0")
	p.has(rows, hisRows...)
	sameSet(t, "vectors", class.objects(""), hisVectors...)
	if deletes.Load() == 0 {
		t.Error("the proxy saw no delete")
	}
}

func TestHisInactiveTenantIsSearchedAndLeftInactive(t *testing.T) {
	t.Parallel()
	r, class := newRig(t), newVectorClass(t, true)
	tenants := "/schema/" + class.name + "/tenants"
	tenant := func(method, status string) {
		class.call(method, tenants, []map[string]string{{"name": "tobin", "activityStatus": status}}, nil)
	}
	tenant("POST", "HOT")
	class.add(1, "tobin", "tobin", "Likes short answers.")
	his := class.objects("tobin")
	class.add(1, "tobin", "tobin", bothMet)
	tenant("PUT", "COLD")
	r.configure("destinations:\n" + class.destination(`url: "${WEAVIATE_URL}"`))

	r.tallies(r.erase(erasure.Erased, forIlsa("--mixed", "delete")...), "vectors verified 1/1/0")
	var after []struct{ ActivityStatus string }
	if class.call("GET", tenants, nil, &after); after[0].ActivityStatus != "COLD" {
		t.Errorf("the tenant was left %s", after[0].ActivityStatus)
	}
	tenant("PUT", "HOT")
	sameSet(t, "his tenant", class.objects("tobin"), his...)
}
