package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// The large source repeats one word, and its result the other, so that a proxy can tell
// when either is passing. Both are too large for a batch.
const (
	sourceMark, resultMark = "payload!", "PAYLOAD!"
	largeSize              = 1280 << 10
)

const teamAssets = `
genrule(name = "large", srcs = ["large.in"], outs = ["large.txt"], cmd = "tr a-z A-Z < $< > $@", tools = ["tr"])
genrule(name = "after", srcs = ["large.txt"], outs = ["after.txt"], cmd = "echo after > $@")
pak(name = "all", assets = ["large.txt", "after.txt"] + glob(["*.png"], allow_empty = True))
`

// team is a project, which its build machine has built with no server.
type team struct {
	builder *trial
	clean   map[string][sha256.Size]byte
}

func newTeam(w *trial) team {
	w.build("//:all")
	return team{w, w.filesIn(w.path(trialOut))}
}

func smallProject(t *testing.T) *trial {
	w := newTrial(t, "")
	w.write("abuild.toml", "share_weak = true\n") // for machines with no sandbox
	w.write("ASSETS", teamAssets)
	w.write("large.in", strings.Repeat(sourceMark, largeSize/len(sourceMark)))
	return w
}

// member is a new checkout, on a machine that has cached nothing.
func (m team) member(t *testing.T) *trial {
	w := newTrial(t, "")
	w.must(os.RemoveAll(w.path("")))
	w.must(filepath.WalkDir(m.builder.path(""), func(path string, e fs.DirEntry, err error) error {
		to := w.path(strings.TrimPrefix(path, m.builder.path("")))
		switch {
		case err != nil:
			return err
		case e.Name() == "abuild-out":
			return fs.SkipDir
		case e.IsDir():
			return os.Mkdir(to, 0o755)
		}
		// A link would move the file's ctime under the builds of other members.
		data, err := os.ReadFile(path)
		return errors.Join(err, os.WriteFile(to, data, 0o644))
	}))
	return w
}

// fill has the build machine send a cache what it has cooked already.
func (m team) fill(t *testing.T, url string) {
	t.Helper()
	w := m.member(t)
	w.cache = m.builder.cache
	m.requireClean(w.build("//:all", "--remote-cache", url, unhurried).quiet().cooksNothing())
}

func (m team) requireClean(b *trialBuild) {
	if b.Helper(); !maps.Equal(b.filesIn(b.path(trialOut)), m.clean) || len(m.clean) == 0 {
		b.Errorf("%q does not give the bytes of a clean build", b.cmd.Args)
	}
}

func (w *trial) filesIn(root string) map[string][sha256.Size]byte {
	w.Helper()
	files := map[string][sha256.Size]byte{}
	w.must(fs.WalkDir(os.DirFS(root), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(root, name))
		files[name] = sha256.Sum256(data)
		return err
	}))
	return files
}

type teamResult struct {
	Warnings []struct{ File, Message string }
	Remote   struct{ Fetched, Uploaded, Executed int }
}

func (b *trialBuild) team() (r teamResult) {
	b.must(json.Unmarshal([]byte(b.stdout.String()), &r))
	return r
}

// serverWarnings are those that are about no file.
func (b *trialBuild) serverWarnings() (texts []string) {
	for _, m := range b.team().Warnings {
		if m.File == "" && !strings.Contains(m.Message, "sandbox") {
			texts = append(texts, m.Message)
		}
	}
	return texts
}

func (b *trialBuild) quiet() *trialBuild {
	if b.Helper(); len(b.serverWarnings()) > 0 {
		b.Errorf("%q warns: %q", b.cmd.Args, b.serverWarnings())
	}
	return b
}

// cooked returns the labels that ran.
func (b *trialBuild) cooked() (labels []string) {
	for _, step := range b.Ran {
		labels = append(labels, step.Label)
	}
	return labels
}

func (b *trialBuild) cooksNothing() *trialBuild {
	if b.Helper(); len(b.cooked()) > 0 {
		b.Errorf("%q cooked %q\n%s", b.cmd.Args, b.cooked(), &b.stderr)
	}
	return b
}

// teamServer is a cache or a farm of any kind.
type teamServer struct {
	flag, url string
	root      string // of its files, if it keeps any
	fake      *reapitest.Fake
	kill      func()
}

// unhurried keeps a busy machine from being taken for a slow server.
const unhurried = "--remote-timeout=1h"

func (s teamServer) args(more ...string) []string {
	return append([]string{"//:all", s.flag, s.url, unhurried}, more...)
}

func (s teamServer) asFarm() teamServer {
	s.flag = "--remote-executor"
	return s
}

// behind returns the server as it is seen through a proxy.
func (s teamServer) behind(t *testing.T, f proxy.Fault) (teamServer, *proxy.Proxy) {
	scheme, addr, _ := strings.Cut(s.url, "://")
	p, err := proxy.Start(addr, f)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	s.url = scheme + "://" + p.Addr()
	return s, p
}

func folderServer(t *testing.T) teamServer {
	dir := t.TempDir()
	return teamServer{flag: "--remote-cache", url: dir, root: dir}
}

func nginxServer(t *testing.T) teamServer { return nginxWith(t, "") }

func nginxWith(t *testing.T, directives string) teamServer {
	n := testenv.StartNginx(t, testenv.NginxOptions{Location: directives})
	return teamServer{flag: "--remote-cache", url: n.URL, root: n.Root, kill: n.Stop}
}

func fakeServer(t *testing.T) teamServer {
	f := reapitest.NewFake(t)
	return teamServer{flag: "--remote-cache", url: f.URL, fake: f, kill: f.Stop}
}

func referenceServer(t *testing.T) teamServer {
	s := reapitest.Reference(t)
	return teamServer{flag: "--remote-cache", url: s.URL, root: filepath.Join(s.Dir, "cas"), kill: s.Stop}
}

// sideBySide runs subtests that mostly wait all at once, whatever -parallel says.
type sideBySide struct {
	*testing.T
	sync.WaitGroup
}

func (s *sideBySide) run(name string, test func(*testing.T)) { s.Go(func() { s.Run(name, test) }) }

// TestTeam has all that needs a real server, so that each is started once.
func TestTeam(t *testing.T) {
	t.Parallel()
	w := smallProject(t)
	w.picture("a.png", "checker")
	small := newTeam(w)
	var games team
	if os.Getenv("ABUILD_CORPUS") != "" {
		games = cookGames(t)
	}

	all := sideBySide{T: t}
	defer all.Wait()
	for name, start := range map[string]func(*testing.T) teamServer{"folder": folderServer, "nginx": nginxServer, "reference": referenceServer} {
		all.run(name, func(t *testing.T) {
			s := start(t)
			t.Run("read-only", func(t *testing.T) { small.readsOnly(t, s) })
			t.Run("a second checkout", func(t *testing.T) { small.shares(t, s) })
			t.Run("damaged", func(t *testing.T) { small.survivesDamage(t, s) })
			if s.kill != nil {
				t.Run("network", func(t *testing.T) { small.survivesDownloads(t, s) })
			}
			t.Run("the games", func(t *testing.T) {
				testenv.Corpus(t)
				games.fill(t, s.url)
				games.fetches(t, s)
			})
			if s.kill != nil {
				t.Run("killed", func(t *testing.T) { small.survivesKill(t, s) })
			}
		})
	}
}

// cookGames has init adopt the corpus's three games, as one workspace.
func cookGames(t *testing.T) team {
	w := bareFolder(t, "")
	w.must(os.CopyFS(w.path(""), os.DirFS(testenv.Corpus(t, "game"))))
	plan := w.initialize()
	name := plan.Changes[0].Path
	w.write(name, w.read(name)+"\nfilegroup(name = \"all\", srcs = [\":game\"])\n")
	return newTeam(w)
}

func (m team) readsOnly(t *testing.T, s teamServer) {
	w := m.member(t)
	before := w.filesIn(s.root)
	b := w.build(s.args("--remote-upload-local-results=false")...).quiet()
	if after := w.filesIn(s.root); !maps.Equal(after, before) || len(b.cooked()) != 4 {
		t.Errorf("it cooked %q, and the server has %q", b.cooked(), slices.Collect(maps.Keys(after)))
	}
}

func (m team) shares(t *testing.T, s teamServer) {
	if b := m.member(t).build(s.args()...).quiet(); len(b.cooked()) != 4 {
		t.Errorf("the first build cooked %q", b.cooked())
	}
	m.fetches(t, s)
}

// fetches requires that a new checkout cooks nothing, and then asks nothing.
func (m team) fetches(t *testing.T, s teamServer) {
	t.Helper()
	var line *proxy.Proxy
	if s.kill != nil {
		s, line = s.behind(t, proxy.Fault{})
	}
	w := m.member(t)
	b := w.build(s.args()...).quiet().cooksNothing()
	if m.requireClean(b); b.team().Remote.Fetched < 4 {
		t.Errorf("the counts are %+v", b.team().Remote)
	}
	if line != nil {
		w.asksNothing(s, line)
	}
}

func (w *trial) asksNothing(s teamServer, line *proxy.Proxy) {
	w.Helper()
	before := line.Traffic().Connections
	w.build(s.args()...).quiet().ran()
	if after := line.Traffic().Connections; before == 0 || after != before {
		w.Errorf("%d connections became %d with nothing changed", before, after)
	}
}
