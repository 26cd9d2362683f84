//go:build unix

package main

import (
	"bytes"
	"testing"
)

func TestWatchFollowsARenamedAndStrippedPak(t *testing.T) {
	t.Parallel()
	w := newTrial(t, `-- ASSETS --
atlas(name = "fr/signs", srcs = ["fr/exit.png"])
pak(name = "all", assets = [":fr/signs", "fr/hello.txt"], rename = {"fr/": "local/"}, strip_names = True)
-- fr/hello.txt --
bonjour
`)
	w.picture("fr/exit.png", "size_1x1")
	b := w.watch()
	g := w.play(w.mounted(), "")

	w.save("fr/hello.txt", "salut")
	w.pakComesToHold(w.gets(g, "local/hello.txt").Assets[0])

	w.picture("../saving", "checker")
	w.save("fr/exit.png", w.read("../saving"))
	for _, a := range w.gets(g, "local/signs local/signs#page/0").Assets {
		if w.pakComesToHold(a); bytes.Contains(a.Payload, []byte("exit")) {
			t.Errorf("%s was sent with its sprite's name", a.Name)
		}
	}
	b.interrupt()
	w.isClean(":all", "all.pak")
}
