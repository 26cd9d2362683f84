package adopt

import (
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func FuzzWhatOthersWrote(f *testing.F) {
	for _, text := range []string{"TextureImporter:\r\n  textureType: 1\n", "[params]\nloop=true", "*.[ch] text eol=lf", "a/Rock_nor_DirectX_2k", "n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		values := parseSidecar([]byte(text))
		if usage, from := engineUsage(values, values); (usage == "") != (from == "") {
			t.Errorf("the usage %q is from %q", usage, from)
		}
		for _, l := range parseAttributes(strings.Split(text, "\n")) {
			_, _ = doublestar.Match(l.glob, "a/b.txt")
		}
		n := readName(text)
		if (families{}).usage(n); !strings.HasSuffix(text, n.tail) {
			t.Errorf("%q does not end in %q", text, n.tail)
		}
	})
}
