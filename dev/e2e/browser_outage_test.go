package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"unrecall/internal/erasure"
)

// Each store goes down as the first delete is sent to it, in the order of the layers.
func TestThePageIsTrueAsEachStoreGoesDownInMidDelete(t *testing.T) {
	t.Parallel()
	s := &site{sample: newSample(t)}
	order, switches := []string{"cache", "graph", "vectors", "app"}, map[string]func(bool){}
	for _, destination := range order {
		s.config, switches[destination] = s.behindBreakers(destination, regexp.MustCompile(`DELETE (FROM|x|/v1)|\nunlink\r`))
	}
	s.configure(s.config + siteConfig + withNoWait)
	s.readSpec()
	before := s.contents()
	id := s.detach("--id", "cus_93")
	b := tableSite{&tables{rig: s.rig}, s}.signedIn(officerToken, "/cases/"+id)
	deleted := func(destination string) string {
		return fmt.Sprintf("+[...document.querySelectorAll('.destinations tbody tr')].find(r => r.cells[0].innerText === %q).querySelector('[data-label=Deleted]').innerText", destination)
	}
	for i, destination := range order {
		b.sees(".summary code", destination)
		b.sees("#state", "Needs attention")
		now := s.contents()
		for _, later := range order[i:] {
			sameSet(t, later+", while "+destination+" is down", now[later], before[later]...)
			b.until(deleted(later) + " === 0")
		}
		for _, earlier := range order[:i] {
			gone := len(slices.DeleteFunc(slices.Clone(before[earlier]), func(record string) bool { return slices.Contains(now[earlier], record) }))
			b.until(fmt.Sprintf("%s === %d && %d > 0", deleted(earlier), gone, gone))
		}
		if destination != "app" {
			switches[destination](false)
			inPage[bool](b, "document.querySelector('#retry button')?.click(), true") // it may have gone on by itself
		}
	}
	b.click(".skip")
	b.sees("#skip-app", "ends incomplete")
	b.fits("skip")
	s.wait(erasure.NeedsAttention, id)
	b.click("#skip-app button")
	b.sees("#state", "Incomplete")
	b.sees(".title", "Not erased")
	switches["app"](false)
	b.click("#retry button")
	b.sees("#state", "Erased")
	s.forgot(before, "cus_93")
	b.do(chromedp.Navigate(s.url + "/cases/erase-none"))
	b.sees("h1", "There is no such page")
}
