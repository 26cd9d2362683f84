//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestOneActionWithFiftyThousandInputs(t *testing.T) {
	if testing.Short() {
		t.Skip("it makes 50,000 files")
	}
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
genrule(name = "count", srcs = glob(["in/**"]), outs = ["count.txt"], cmd = "set -- $(SRCS); read last < $${50000}; echo $$# $$last > $@")
`)
	for folder := range 50 {
		first := fmt.Sprintf("in/%02d/000", folder)
		w.write(first, fmt.Sprintln(folder))
		for i := 1; i < 1000; i++ {
			w.must(os.Link(w.path(first), w.path(fmt.Sprintf("in/%02d/%03d", folder, i))))
		}
	}
	w.build(":count").gives("count.txt", "50000 49\n")
	w.build(":count").ran()
}

// Work that grew with the square of their number would pass the limit on steps.
func TestTenThousandOutputsEachNamedByLabel(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `
-- ASSETS --
NAMES = ["part%d" % i for i in range(10000)]
genrule(name = "split", outs = NAMES, cmd = "for f in $(OUTS); do echo x > $$f; done")
genrule(name = "count", srcs = NAMES, outs = ["count.txt"], cmd = "set -- %s; echo $$# $${10000} > $@" % " ".join(["$(location %s)" % n for n in NAMES]))
`)
	w.build(":count").gives("count.txt", "10000 out/part9999\n")
}

// Alignment spreads a few bytes over 4 GiB, little of which is ever written.
func TestEntriesPastFourGiB(t *testing.T) {
	if testing.Short() {
		t.Skip("it reserves 4 GiB of disk")
	}
	t.Parallel()
	w := newTrial(t, "-- ASSETS --\n"+`pak(name = "all", assets = glob(["*.txt"]), alignment = 1 << 20)`)
	const count = 4100
	for i := range count {
		w.write(fmt.Sprint(i, ".txt"), fmt.Sprint(i, ".txt"))
	}
	w.build(":all")
	r, entries := w.openPak()
	past := 0
	for _, e := range entries {
		var data strings.Builder
		if w.must(r.Copy(t.Context(), &data, e)); data.String() != e.Name {
			t.Errorf("%s at %d holds %q", e.Name, e.Offset, &data)
		}
		if e.Offset > 4<<30 {
			past++
		}
	}
	if len(entries) != count || past == 0 {
		t.Errorf("%d entries, of which %d are past 4 GiB", len(entries), past)
	}
}
