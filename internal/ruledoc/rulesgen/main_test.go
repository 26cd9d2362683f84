package main

import (
	"os"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/textfile"
)

func TestThePageIsCurrent(t *testing.T) {
	saved, err := os.ReadFile(testenv.Repo("docs", "rules.md"))
	if err != nil || string(textfile.Decode(saved)) != page() {
		t.Errorf("docs/rules.md is out of date (%v): run go generate ./internal/ruledoc", err)
	}
}
