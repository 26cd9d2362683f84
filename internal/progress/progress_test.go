package progress

import "testing"

func TestTheBarCountsTransfersWhileTheyLast(t *testing.T) {
	d := &Display{total: 3}
	fetched, uploaded := d.Transfer(false), d.Transfer(true)
	d.Transfer(true)()
	if got := d.counts(); got != " 0/3, fetching 1, uploading 1" {
		t.Errorf("got %q", got)
	}
	fetched()
	if uploaded(); d.counts() != " 0/3" {
		t.Errorf("got %q", d.counts())
	}
}
