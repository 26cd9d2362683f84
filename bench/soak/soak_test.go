//go:build unix

package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

func soakMutant(t *testing.T, mutant string, edits int) (tally, error) {
	dir := t.TempDir()
	abuild, err := compile(t.Context(), dir, mutant)
	if err != nil {
		t.Fatal(err)
	}
	return soakAll(t.Context(), abuild, dir, 1, 4, edits)
}

func TestRandomEditsGiveTheBytesOfACleanBuild(t *testing.T) {
	total, err := soakMutant(t, "", 160)
	if t.Log(total); err != nil {
		t.Fatal(err)
	}
	if total.failures == 0 || total.failures > total.builds/3 || total.ran < total.builds {
		t.Error("the edits should mostly leave work to do, and sometimes break the build")
	}
}

func TestAKeyThatLacksAFieldIsCaught(t *testing.T) {
	total, err := soakMutant(t, "options", 400)
	if !errors.Is(err, errStale) {
		t.Fatalf("after %v, the error is: %v", total, err)
	}
}

func TestEveryMutantStillApplies(t *testing.T) {
	source, err := os.ReadFile(testenv.Repo(keyFile))
	if err != nil {
		t.Fatal(err)
	}
	for name, statement := range mutants {
		if strings.Count(string(source), statement) != 1 {
			t.Errorf("mutant %s: %s does not have %q once", name, keyFile, statement)
		}
	}
}
