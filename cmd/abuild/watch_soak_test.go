//go:build unix

package main

import (
	"bytes"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/reload/reloadtest"
	"github.com/abuild/abuild/pak"
)

var (
	soakSeed   = flag.Uint64("watch.seed", 1, "of TestWatchSoak's edits")
	soakRounds = flag.Int("watch.rounds", 5, "how often TestWatchSoak compares with a clean build")
)

const soakAssets = `
schema(name = "types", src = "types.schema")
data(name = "item", src = "item.json", schema = ":types")
texture(name = "sky", src = "sky.png", max_size = %d)
genrule(name = "join", srcs = glob(["notes/*.txt"]), outs = ["joined.txt"], cmd = "for f in $(SRCS); do read x < $$f || exit; printf $$x; done > $@")
pak(name = "all", assets = [":item", %s] + glob(["notes/*.txt"]), compression = %q)
`

// soak edits a watched workspace at random, with a game for each of two platforms.
type soak struct {
	*trial
	random  *rand.Rand
	watch   *trialBuild
	players []*player
	broken  []func() // each mends a file
}

// player keeps what a game would have.
type player struct {
	platform string
	game     *reloadtest.Game
	has      map[pak.ID]reloadtest.Held
	contents map[string]string // by name, all else about an asset
}

func contentOf(e pak.Entry, payload []byte) string {
	text := fmt.Sprint(e.GUID, e.Type, digest.Of(payload))
	for _, r := range e.References {
		text += fmt.Sprint(" ", r.ID, r.Mode)
	}
	return text
}

// mount replaces all that the player has by a workspace's pak.
func (p *player) mount(w *trial) {
	r, err := pak.Open(w.path("abuild-out/" + p.platform + "/all.pak"))
	w.must(err)
	defer r.Close()
	entries, err := r.Entries()
	w.must(err)
	p.has, p.contents = map[pak.ID]reloadtest.Held{}, map[string]string{}
	for _, e := range entries {
		var payload bytes.Buffer
		w.must(r.Copy(w.Context(), &payload, e))
		p.has[e.ID], p.contents[e.Name] = reloadtest.Held{Entry: e}, contentOf(e, payload.Bytes())
	}
}

func (p *player) connect(w *trial) {
	if p.game != nil {
		p.game.Close()
	}
	hello := reloadtest.ReadFile(w, w.path(reloadFile))
	hello.Platform, hello.Mounts = p.platform, []string{"all.pak"}
	p.game = reloadtest.Connect(w, hello, slices.Collect(maps.Values(p.has))...)
}

func (p *player) take(w *trial) reloadtest.Batch {
	b := p.game.Next()
	if p.game.Refusal != 0 {
		w.Fatal(p.game.Why)
	}
	for _, id := range b.Removed {
		delete(p.contents, p.has[id].Name)
		delete(p.has, id)
	}
	for _, a := range b.Assets {
		p.has[a.ID], p.contents[a.Name] = reloadtest.Held{Entry: a.Entry, Mount: reloadtest.FromWatch}, contentOf(a.Entry, a.Payload)
	}
	for _, a := range b.Assets {
		for _, r := range a.References {
			if _, has := p.has[r.ID]; !has {
				w.Fatalf("%s came without an asset that it refers to", a.Name)
			}
		}
	}
	return b
}

func pick[T any](s *soak, choices ...T) T { return choices[s.random.IntN(len(choices))] }

// put saves in one of the two ways that editors have.
func (s *soak) put(name, text string) {
	s.Logf("%s is now %.400q", name, text)
	pick(s, s.save, s.write)(name, text)
}

func (s *soak) note() string { return "notes/" + pick(s, "a", "b", "c") + ".txt" }

func (s *soak) editAssets() {
	roots := pick(s, `":sky", ":join"`, `":join"`, `":sky"`)
	s.put("ASSETS", fmt.Sprintf(soakAssets, pick(s, 8, 16), roots, pick(s, "none", "zstd", "lz4")))
}

func (s *soak) editPicture() {
	s.picture("../picture", pick(s, "checker", "soft_shadow", "disc_on_black"))
	s.put(pick(s, "sky.png", "other.png"), s.read("../picture"))
}

func (s *soak) editItem() {
	s.put("item.json", pick(s, `{"icon": "sky.png"}`, `{"icon": "other.png"}`, `{}`))
}

func (s *soak) editNote() { s.put(s.note(), strings.Repeat(pick(s, "x", "y"), 200)+"\n") }

func (s *soak) moveNote() {
	from, to := s.note(), pick(s, s.note(), "../gone")
	s.Log(from, "moves to", to, os.Rename(s.path(from), s.path(to)))
}

func (s *soak) breakFile() {
	name := pick(s, "ASSETS", "sky.png", "other.png", "item.json", "types.schema", "abuild.toml", "notes/fixed.txt")
	good := s.read(name)
	s.broken = append(s.broken, func() { s.put(name, good) })
	s.put(name, "(")
}

func (s *soak) mend() {
	for _, mend := range slices.Backward(s.broken) {
		mend()
	}
	s.broken = nil
}

func (s *soak) beside() {
	args := pick(s, ":all", ":join --platform=web", ":all --platform=android", "gc --cache-size=1K")
	s.Log("beside the watch:", args, s.start(strings.Fields(args)...).wait().status)
}

func (s *soak) restart() {
	s.Log("the watch restarts")
	if s.watch != nil {
		s.watch.interrupt()
		s.editNote()
	}
	s.mend() // It cannot listen without its settings.
	s.watch = s.start("watch", ":all", "--platform=linux,android")
	s.eventually("there is a result", func() bool { return strings.Contains(s.watch.stdout.String(), `"ok"`) })
	for _, p := range s.players {
		p.connect(s.trial)
	}
}

func (s *soak) restartGame() {
	p := pick(s, s.players...)
	s.Log("the game restarts on", p.platform)
	p.mount(s.trial)
	p.connect(s.trial)
}

// compare waits for the games and paks to be as a clean build. Without a last new file, a
// game could pass on a state that it was only going through.
func (s *soak) compare(round int) {
	s.mend()
	last := fmt.Sprintf("notes/last%d.txt", round)
	time.Sleep(pick(s, 0, 100*time.Millisecond))
	s.save(last, "z\n")
	clean := s.fork()
	clean.build(":all", "--platform=linux,android")
	for _, p := range s.players {
		want := player{platform: p.platform}
		want.mount(clean)
		for len(p.game.Errors) > 0 || !maps.Equal(p.contents, want.contents) {
			s.Log(p.platform, "has", p.contents, p.game.Errors, "and waits for", want.contents)
			p.take(s.trial)
		}
		name := "abuild-out/" + p.platform + "/all.pak"
		s.eventually(name+" is as a clean build's", func() bool { return s.read(name) == clean.read(name) })
	}
}

func TestWatchSoak(t *testing.T) {
	t.Parallel()
	s := &soak{random: rand.New(rand.NewPCG(*soakSeed, 0)), trial: newTrial(t, `
-- abuild.toml --
-- types.schema --
asset Item "ITEM" version 1 { icon: ref Texture }
-- item.json --
{"icon": "sky.png"}
-- notes/fixed.txt --
f
`)}
	s.picture("sky.png", "checker")
	s.picture("other.png", "checker")
	s.editAssets()
	s.restart()
	defer func() { t.Log(s.watch.stderr.String()) }()
	s.players = []*player{{platform: "linux"}, {platform: "android"}}
	for _, p := range s.players {
		p.mount(s.trial)
		p.connect(s.trial)
	}
	edits := []func(){s.editAssets, s.editPicture, s.editItem, s.editNote, s.moveNote, s.breakFile}
	edits = slices.Concat(edits, edits, []func(){s.mend, s.beside, s.restart, s.restartGame})
	for round := range *soakRounds {
		for range 10 {
			pick(s, edits...)()
			time.Sleep(pick[time.Duration](s, 0, 0, 15, 25, 40, 120) * time.Millisecond)
		}
		s.compare(round)
	}
	s.watch.interrupt()
}
