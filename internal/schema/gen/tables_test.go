package gen

import (
	"regexp"
	"slices"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// Other languages have these as numbers, where C has their names.
func TestOpsAndFormsAreNumberedAsInC(t *testing.T) {
	header := string(read(t, testenv.Repo(CDir, "versions.h")))
	for prefix, want := range map[string][]string{"AB_MIGRATE_": opOrder, "AB_FORM_": formOrder} {
		var got []string
		for _, m := range regexp.MustCompile(`(?m)^ +`+prefix+`(\w+)(?:,|$)`).FindAllStringSubmatch(header, -1) {
			got = append(got, m[1])
		}
		if !slices.Equal(got, want) {
			t.Errorf("versions.h has %v, and the generator %v", got, want)
		}
	}
}
