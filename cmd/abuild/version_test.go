package main

import "testing"

func TestOnlyTheTaggedCommitIsTheRelease(t *testing.T) {
	for module, want := range map[string]string{
		"":                                     sourceVersion,
		"(devel)":                              sourceVersion,
		"v0.0.0-20260102030405-0123456789ab":   sourceVersion,
		"v1.2.0":                               "1.2.0",
		"v1.2.0-rc.1":                          "1.2.0-rc.1",
		"v1.2.0+dirty":                         "1.2.0+dirty",
		"v1.2.1-0.20260102030405-0123456789ab": "1.2.1-0.20260102030405-0123456789ab",
	} {
		if got := versionOf(module); got != want {
			t.Errorf("the module's version %q gives %q, not %q", module, got, want)
		}
	}
}
