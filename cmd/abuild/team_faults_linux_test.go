package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"google.golang.org/protobuf/proto"

	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// ends waits for a build that must not hang.
func (b *trialBuild) ends() *trialBuild {
	b.Helper()
	hang := time.AfterFunc(2*patience, func() { _ = b.cmd.Process.Signal(syscall.SIGQUIT) })
	defer hang.Stop()
	return b.wait()
}

// survived requires what every fault may cost, and no more: a few warnings, of which one
// matches the text, and a cook on this machine. What that leaves in the local cache is sound.
func (m team) survived(b *trialBuild, text string) {
	b.Helper()
	if b.status != 0 {
		b.Fatalf("%q: status %d\n%s", b.cmd.Args, b.status, &b.stderr)
	}
	warnings := b.serverWarnings()
	if len(warnings) > 3 || !slices.ContainsFunc(warnings, regexp.MustCompile(text).MatchString) {
		b.Errorf("the warnings are %q, want one with %q", warnings, text)
	}
	if cooked := b.cooked(); !slices.Contains(cooked, "//:large") {
		b.Errorf("it cooked only %q", cooked)
	}
	m.requireClean(b.says("warning: "))
	if left := b.cached("tmp"); len(left) > 0 {
		b.Errorf("left behind: %q", left)
	}
	b.must(os.RemoveAll(b.path("abuild-out")))
	m.requireClean(b.build("//:all").cooksNothing())
}

func (m team) survives(t *testing.T, s teamServer, text string, flags ...string) {
	t.Helper()
	m.survived(m.member(t).start(s.args(flags...)...).ends(), text)
}

// survivesHarm has the build give up early on a slow network. A busy machine may give up
// before the harm is even reached, and then gets more time. It also starts from a new
// server, since one that has the first try's results would be sent nothing.
func (m team) survivesHarm(t *testing.T, start func(*testing.T) teamServer, f proxy.Fault, text string, flags ...string) {
	t.Helper()
	if !strings.Contains(text, tooSlow) {
		s, _ := start(t).behind(t, f)
		m.survives(t, s, text, flags...)
		return
	}
	for timeout := 250 * time.Millisecond; timeout < patience; timeout *= 4 {
		s, line := start(t).behind(t, f)
		b := m.member(t).start(s.args(append(flags, "--remote-timeout", timeout.String())...)...).ends()
		if f.Mark == "" || line.Traffic().Harmed > 0 {
			m.survived(b, text)
			return
		}
	}
	t.Error("the mark never passed")
}

const (
	tooSlow     = "is too slow|finished nothing"
	unavailable = "is unavailable"
	wrongBytes  = "sent wrong bytes"
	evicted     = "files are gone"
	outOfSpace  = "is out of space"
	refused     = "was refused"
	readOnly    = "--remote-upload-local-results=false"
)

// survivesDownloads takes a cache that is filled, or a farm, and tries the harms named or all.
func (m team) survivesDownloads(t *testing.T, s teamServer, only ...string) {
	filled := func(*testing.T) teamServer { return s } // and only read
	all := sideBySide{T: t}
	defer all.Wait()
	for name, c := range map[string]struct {
		fault proxy.Fault
		text  string
	}{
		"slow":      {proxy.Fault{RoundTrip: time.Hour}, tooSlow + "|" + unavailable},
		"stalled":   {proxy.Fault{Down: proxy.Stall, Mark: resultMark}, tooSlow},
		"trickling": {proxy.Fault{Down: proxy.Trickle, Mark: resultMark}, tooSlow},
		"cut":       {proxy.Fault{Down: proxy.Cut, Mark: resultMark}, unavailable},
		"flipped":   {proxy.Fault{Down: proxy.Flip, Mark: resultMark}, wrongBytes},
	} {
		if len(only) == 0 || slices.Contains(only, name) {
			all.run(name, func(t *testing.T) { m.survivesHarm(t, filled, c.fault, c.text, readOnly) })
		}
	}
	all.run("down", func(t *testing.T) {
		down := s
		down.url = s.url[:strings.LastIndexByte(s.url, ':')+1] + closedPort(t)
		m.survives(t, down, unavailable)
	})
}

// closedPort refuses connections, and is held so that no other test's server takes it.
func closedPort(t *testing.T) string {
	w := &trial{T: t}
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	w.must(err)
	t.Cleanup(func() { syscall.Close(socket) })
	w.must(syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	addr, err := syscall.Getsockname(socket)
	w.must(err)
	return fmt.Sprint(addr.(*syscall.SockaddrInet4).Port)
}

// survivesKill ends the server as the first bytes of a result pass.
func (m team) survivesKill(t *testing.T, s teamServer) {
	seen, line := s.behind(t, proxy.Fault{})
	line.Set(proxy.Fault{Down: proxy.Cut, Mark: resultMark, Struck: sync.OnceFunc(func() {
		line.Set(proxy.Fault{Up: proxy.Cut}) // Its port may go to another test's server.
		s.kill()
	})})
	m.survives(t, seen, unavailable)
}

// survivesDamage spoils the files of a cache that is filled, in one way after another.
func (m team) survivesDamage(t *testing.T, s teamServer) {
	w := &trial{T: t}
	var blob, result string
	var sound *repb.ActionResult
	var others []byte
	for name := range w.filesIn(s.root) {
		path, r := filepath.Join(s.root, name), &repb.ActionResult{}
		data, err := os.ReadFile(path)
		switch w.must(err); {
		case bytes.HasPrefix(data, []byte(resultMark)):
			blob = path
		case proto.Unmarshal(data, r) != nil || len(r.OutputFiles) != 1:
		case r.OutputFiles[0].GetDigest().GetSizeBytes() == largeSize:
			result, sound = path, r
		case r.OutputFiles[0].GetDigest().GetSizeBytes() > 0 && r.ExecutionMetadata != nil:
			others = data
		}
	}
	if blob == "" || result == "" || others == nil {
		t.Fatalf("the blob is %q, its result %q, and another %q", blob, result, others)
	}
	outside := filepath.Join(t.TempDir(), "escaped")
	naming := func(path string) func([]byte) []byte {
		return func([]byte) []byte {
			r := proto.CloneOf(sound)
			r.OutputFiles = append(r.OutputFiles, &repb.OutputFile{Path: path, Digest: r.OutputFiles[0].Digest})
			data, _ := proto.Marshal(r)
			return data
		}
	}
	for _, c := range []struct {
		name, path, text string
		spoil            func([]byte) []byte // nil removes it
	}{
		{"evicted", blob, evicted, nil},
		{"a wrong byte", blob, wrongBytes, func(data []byte) []byte { return append(data[:len(data)-1:len(data)-1], '?') }},
		{"garbage for a result", result, "", func([]byte) []byte { return []byte("<html>Please log in</html>") }},
		{"another action's result", result, refused, func([]byte) []byte { return others }},
		{"an undeclared path", result, refused, naming(strings.Repeat("../", 20) + outside)},
	} {
		if c.spoil != nil && strings.HasPrefix(s.url, "grpc") {
			continue // The reference server checks its own files, and never replaces one.
		}
		t.Run(c.name, func(t *testing.T) {
			w := &trial{T: t}
			old, err := os.ReadFile(c.path)
			w.must(err)
			defer func() { w.must(os.WriteFile(c.path, old, 0o666)) }()
			if w.must(os.Remove(c.path)); c.spoil != nil {
				w.must(os.WriteFile(c.path, c.spoil(old), 0o666))
			}
			m.survives(t, s, c.text)
			if _, err := os.Lstat(outside); err == nil {
				t.Error("the undeclared path was written")
			}
			// Whoever may write has mended it for the others.
			m.requireClean(m.member(t).build(s.args()...).quiet().cooksNothing())
		})
	}
}

// TestTeamFaults has the faults that need a server of their own. Those in the midst of a
// farm's action are among the farm's own tests.
func TestTeamFaults(t *testing.T) {
	t.Parallel()
	m := newTeam(smallProject(t))
	all := sideBySide{T: t}
	defer all.Wait()

	for name, c := range map[string]struct {
		switches reapitest.Switches
		text     string
	}{
		"evicting":           {reapitest.Switches{Evicting: true}, evicted},
		"wrong bytes":        {reapitest.Switches{WrongBytes: true}, wrongBytes},
		"out of space":       {reapitest.Switches{Full: true}, outOfSpace},
		"an undeclared path": {reapitest.Switches{UndeclaredOutput: "out/other.txt"}, refused},
	} {
		all.run("fake/"+name, func(t *testing.T) {
			s := fakeServer(t)
			if !c.switches.Full {
				m.fill(t, s.url)
			}
			s.fake.Set(c.switches)
			m.survives(t, s, c.text)
		})
	}
	all.run("farm/out of space", func(t *testing.T) {
		s := fakeServer(t).asFarm()
		s.fake.Set(reapitest.Switches{Full: true})
		m.survives(t, s, outOfSpace)
	})
	all.run("farm/network", func(t *testing.T) {
		s := fakeServer(t).asFarm()
		seen, line := s.behind(t, proxy.Fault{})
		w := m.member(t)
		if b := w.build(seen.args()...).quiet(); b.team().Remote.Executed != 2 {
			t.Errorf("the counts are %+v", b.team().Remote)
		}
		w.asksNothing(seen, line)
		m.survivesDownloads(t, s, "slow", "stalled")
	})

	for name, c := range map[string]struct {
		start func(*testing.T) teamServer
		mark  string
	}{
		"nginx": {nginxServer, resultMark}, "fake": {fakeServer, resultMark},
		"farm": {func(t *testing.T) teamServer { return fakeServer(t).asFarm() }, sourceMark},
	} {
		all.run(name+"/upload stalled", func(t *testing.T) {
			m.survivesHarm(t, c.start, proxy.Fault{Up: proxy.Stall, Mark: c.mark}, tooSlow)
		})
		all.run(name+"/upload cut", func(t *testing.T) {
			m.survivesHarm(t, c.start, proxy.Fault{Up: proxy.Cut, Mark: c.mark}, unavailable)
		})
	}
	all.run("nginx/out of space", func(t *testing.T) {
		m.survives(t, nginxWith(t, "if ($request_method = PUT) { return 507; }"), outOfSpace)
	})

	all.run("folder/down", func(t *testing.T) {
		s := folderServer(t)
		s.url = filepath.Join(m.builder.path("large.in"), "drive")
		m.survives(t, s, "")
	})
	all.run("folder/stalled", func(t *testing.T) {
		s, w := folderServer(t), m.member(t)
		m.fill(t, s.url)
		// Opening a pipe that nobody writes waits as a lost network drive does.
		for name := range w.filesIn(s.root) {
			w.must(os.Remove(filepath.Join(s.root, name)))
			w.must(syscall.Mkfifo(filepath.Join(s.root, name), 0o666))
		}
		m.survives(t, s, "", "--remote-timeout=250ms")
	})
	all.run("folder/out of space", func(t *testing.T) {
		s, w := folderServer(t), m.member(t)
		w.program = testenv.Program(t, "unshare")
		mounted := []string{"-Urm", "sh", "-c", `mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"`, s.root}
		if out, err := exec.CommandContext(t.Context(), w.program, append(mounted, "true")...).CombinedOutput(); err != nil {
			testenv.Missing(t, "a small disk cannot be mounted: %s", out)
		}
		b := w.start(slices.Concat(mounted, []string{"abuild"}, s.args())...).ends()
		w.program = "abuild"
		m.survived(b, outOfSpace)
	})
}
