package json

import (
	"encoding/json"
	"fmt"
	"testing"
)

func BenchmarkIndented(b *testing.B) {
	text := []byte("[")
	for i := range 100_000 {
		text = fmt.Appendf(text, "\n    {\n        \"name\": \"Item %d\",\n        \"rarity\": \"rare\",\n        \"weight\": 1.5,\n        \"price\": %[1]d,\n        \"stacks\": true\n    },", i)
	}
	text[len(text)-1] = ']'
	for name, parse := range map[string]func() error{
		"Parse":         func() error { _, err := Parse(text); return err },
		"encoding/json": func() error { return json.Unmarshal(text, new(any)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := parse(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
