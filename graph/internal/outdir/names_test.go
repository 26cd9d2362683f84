package outdir

import (
	"strings"
	"testing"
)

func TestOutputsThatADiskWouldConfuse(t *testing.T) {
	for pair, clashes := range map[string]bool{
		"a/x.pak a/X.pak": true, "A/x a/x": true, "a A/x": true, "A/x/y a": true, "\u00e9 e\u0301": true,
		"a/x a/y": false, "a/x a/x": false, "A/x a/y": false, "e \u00e9": false,
	} {
		first, second, _ := strings.Cut(pair, " ")
		names := Names{}
		if one, two := names.Add("abuild-out/"+first), names.Add("abuild-out/"+second); one != nil || (two != nil) != clashes {
			t.Errorf("%q gave %v and %v", pair, one, two)
		}
	}
}
