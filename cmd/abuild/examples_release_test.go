package main

import (
	"bytes"
	"strings"
	"testing"

	"github.com/abuild/abuild/pak"
)

func checkRelease(t *testing.T, w exampleCopy) {
	const french, dlc = "abuild-out/android/levels/voice_fr.pak", "abuild-out/android/dlc/fairy_ring.pak"
	var result struct{ Warnings, Shared []any }
	w.run(t, &result, "//levels:forest", "//levels:voice_fr", "//dlc:fairy_ring", "--platform=android", "--json")
	if len(result.Warnings)+len(result.Shared) > 0 {
		t.Errorf("got %+v, want no warning and nothing carried twice", result)
	}
	entries := func(name string) map[pak.ID]pak.Entry {
		data := w.read(t, name)
		r, err := pak.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			t.Fatal(err)
		}
		list, err := r.Entries()
		if err != nil {
			t.Fatal(err)
		}
		byID := map[pak.ID]pak.Entry{}
		for _, e := range list {
			byID[e.ID] = e
		}
		return byID
	}
	forest, voices := entries(forestPak), entries(french)
	for _, line := range forest[pak.IDOf("levels/ranger.txt")].References {
		if en, fr := forest[line.ID], voices[line.ID]; fr.Name != en.Name || fr.GUID != en.GUID || fr.Checksum == en.Checksum {
			t.Errorf("in French %+v is %+v", en, fr)
		}
	}
	if own := entries(dlc); len(voices) != 3 || len(own) != 2 {
		t.Errorf("got %d voices and %d entries of DLC, want 3, and the level with its entities", len(voices), len(own))
	}
	for _, word := range []string{"fairy", "dlc", "forest", "levels", "fox", "toadstool", "entities"} {
		if bytes.Contains(w.read(t, dlc), []byte(word)) {
			t.Errorf("the stripped pak has %q in it", word)
		}
	}

	// Each mistake fails the forest, and leaves its last pak.
	good := w.read(t, forestPak)
	for _, c := range []struct{ file, from, to, want string }{
		{"levels/ranger.txt", "@voice/farewell.wav", "@//dlc/fairy_ring.level.json", "-> levels/ranger.txt  (root)\n    -> dlc/fairy_ring.level.json  (eager)"},
		{"levels/ASSETS", `"audio": "20 MiB"`, `"audio": "100 KiB"`, "levels/voice/hello.wav  (through levels/ranger.txt)"},
	} {
		original := w.read(t, c.file)
		w.write(t, c.file, bytes.Replace(original, []byte(c.from), []byte(c.to), 1))
		if out, err := w.command("//levels:forest", "--platform=android").CombinedOutput(); err == nil || !strings.Contains(string(out), c.want) {
			t.Errorf("with %s, got %v and\n%s\nwant a failure with %q", c.to, err, out, c.want)
		}
		if w.write(t, c.file, original); !bytes.Equal(w.read(t, forestPak), good) {
			t.Errorf("%s changed the pak", c.to)
		}
	}
	w.build(t, "--platform=android")
}
