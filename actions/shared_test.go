package actions

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

func TestAnotherMachineGetsTheWholeResult(t *testing.T) {
	for _, input := range []string{"", "small", strings.Repeat("large", 100<<10)} {
		s := newServer()
		first, second := s.machine(t, inProcess), s.machine(t, Options{Jobs: 3})
		want := first.share(first.job("warn", input))
		j := second.job("warn", input)
		j.Inputs[0].Path, j.Inputs[0].Executable, j.Outputs[0].Path = "moved", true, "out/moved"
		got, output := second.cook(j)
		if got.Ran || !got.Fetched || output != input || got.Took != want.Took || len(got.Warnings) != 1 ||
			!cmp.Equal(got.Outputs, want.Outputs) || !cmp.Equal(got.Warnings, want.Warnings) || len(s.warnings) > 0 {
			t.Fatalf("got %+v, want %+v; warnings: %q", got, want, s.warnings)
		}
		calls := s.calls
		for _, f := range []fixture{first.again(s.team()), second.again(s.team())} {
			j := f.job("warn", input)
			j.Locate = func() []string { paths, _ := j.Fetch(); return paths }
			if kept := f.share(j); kept.Ran || kept.Fetched || len(kept.Warnings) != 1 || s.calls != calls {
				t.Errorf("the next build got %+v with %d calls", kept, s.calls-calls)
			}
		}
	}
}

func TestTheSharedKeyHasEachPartOfTheLocalOne(t *testing.T) {
	r, keys := sampleRunner(), map[remote.Digest]string{}
	add := func(name string, a *work.Action, content string, mode sandbox.Mode) {
		key := r.sharedKey(a, []remote.Digest{remote.DigestOf([]byte(content))}, mode).digest()
		if other, taken := keys[key]; taken {
			t.Errorf("%s has the key of %s", name, other)
		}
		keys[key] = name
	}
	add("the sample", sampleAction("command cook"), "", sandbox.Strict)
	add("another SHA-256 under one XXH3", sampleAction("command cook"), "other", sandbox.Strict)
	add("another sandbox", sampleAction("command cook"), "", sandbox.Default)
	for name, change := range map[string]func(*work.Action){
		"a script":    func(a *work.Action) { a.Command.Script = "x" },
		"a tool":      func(a *work.Action) { a.Command.Tools[0].Digest[0]++ },
		"options":     func(a *work.Action) { a.Cook.Options = []byte("x") },
		"an output":   func(a *work.Action) { a.Outputs[0].Path = "x" },
		"an identity": func(*work.Action) { r.Identity = func() digest.Digest { return digest.Digest{1} } },
	} {
		a := sampleAction("command cook")
		r = sampleRunner()
		change(a)
		add(name, a, "", sandbox.Strict)
	}
}

func TestAnInputThatMovedIsNeverSharedOrFetched(t *testing.T) {
	s := newServer()
	first, second := s.machine(t, inProcess), s.machine(t, inProcess)
	first.share(first.job("", "new"))

	// The file was digested as "old", and nothing tells the runner of the change.
	j := second.job("", "old")
	paths, _ := j.Fetch()
	if err := os.WriteFile(paths[0], []byte("new"), 0o666); err != nil {
		t.Fatal(err)
	}
	if result := second.share(j); result.Fetched || len(s.results) != 1 {
		t.Errorf("got %+v, and the server has %d results", result, len(s.results))
	}

	void := errors.New("void")
	j = second.job("", "other")
	j.Confirm = func(bool) error { return void }
	_, err := second.try(t.Context(), j)
	if second.Flush(t.Context()); !errors.Is(err, void) || len(s.results) != 1 {
		t.Errorf("got %v, and the server has %d results", err, len(s.results))
	}
}

func TestABadHitIsAMissAndIsMended(t *testing.T) {
	output := remote.DigestOf([]byte("bytes"))
	reseal := func(s *server) {
		for key, result := range s.results {
			result.ExecutionMetadata.Worker = sealOf(key, result)
		}
	}
	garbage := func(s *server) *repb.Digest {
		d := remote.DigestOf([]byte{0xff})
		s.blobs[d] = []byte{0xff}
		return d.Proto()
	}
	for _, c := range []struct {
		warning string
		damage  func(*server, *repb.ActionResult)
	}{
		{"files are gone", func(s *server, _ *repb.ActionResult) { delete(s.blobs, output) }},
		{"", func(s *server, _ *repb.ActionResult) { s.blobs[output] = []byte("wrong") }},
		{`"../x", which the action did not declare`, func(_ *server, r *repb.ActionResult) {
			r.OutputFiles = append(r.OutputFiles, &repb.OutputFile{Path: "../x", Digest: output.Proto()})
		}},
		{"did not declare", func(_ *server, r *repb.ActionResult) { r.OutputFiles = append(r.OutputFiles, r.OutputFiles[0]) }},
		{"did not declare", func(_ *server, r *repb.ActionResult) {
			r.OutputDirectories = []*repb.OutputDirectory{{Path: r.OutputFiles[0].Path, TreeDigest: output.Proto()}}
			r.OutputFiles = r.OutputFiles[1:]
		}},
		{"lacks out", func(_ *server, r *repb.ActionResult) { r.OutputFiles = nil }},
		{"symbolic link", func(_ *server, r *repb.ActionResult) { r.OutputSymlinks = []*repb.OutputSymlink{{}} }},
		{"failed", func(_ *server, r *repb.ActionResult) { r.ExitCode = 1 }},
		{"not a SHA-256", func(_ *server, r *repb.ActionResult) { r.OutputFiles[0].Digest = nil }},
		{"larger than", func(s *server, r *repb.ActionResult) { r.OutputFiles[0].Digest.SizeBytes = 1<<63 - 1; reseal(s) }},
		{"too large", func(_ *server, r *repb.ActionResult) { r.OutputFiles[1].Digest.SizeBytes = 1 << 40 }},
		{"malformed", func(s *server, r *repb.ActionResult) { r.OutputFiles[1].Digest = garbage(s); reseal(s) }},
		{"is damaged", func(_ *server, r *repb.ActionResult) { r.OutputFiles[0].IsExecutable = true }},
		{"is damaged", func(_ *server, r *repb.ActionResult) { r.OutputFiles = r.OutputFiles[:1] }},
		{"is damaged", func(_ *server, r *repb.ActionResult) { r.ExecutionMetadata = nil }},
		{"another action's", func(_ *server, r *repb.ActionResult) { r.ExecutionMetadata.Worker = sealOf(output, r) }},
	} {
		s := newServer()
		first, second, third := s.machine(t, inProcess), s.machine(t, inProcess), s.machine(t, inProcess)
		first.share(first.job("warn", "bytes"))
		for _, result := range s.results {
			c.damage(s, result)
		}
		result, got := second.cook(second.job("warn", "bytes"))
		if second.Flush(t.Context()); !result.Ran || got != "bytes" || len(s.warnings) != 1 || !strings.Contains(s.warnings[0], c.warning) {
			t.Errorf("%s: got %q from %+v, with the warnings %q", c.warning, got, result, s.warnings)
		}
		if result, got := third.cook(third.job("warn", "bytes")); !result.Fetched || got != "bytes" {
			t.Errorf("%s: the next machine got %q from %+v", c.warning, got, result)
		}
	}
}

func TestAnInlineResultIsSharedIfItFits(t *testing.T) {
	s := newServer()
	run := func(fits bool) *work.Result {
		f := s.machine(t, inProcess)
		a := &work.Action{Outputs: []work.Output{{Path: "out"}}, Inline: &work.Inline{
			Make: func() ([][]byte, error) { return [][]byte{[]byte("bytes")}, nil }, Fits: func([]work.Blob) bool { return fits },
		}}
		result, err := f.Runner.Run(t.Context(), a, f.Fingerprint(a), work.Hooks{Started: func(int) func() { return func() {} }})
		if f.Flush(t.Context()); err != nil || result.Outputs[0].Digest != digest.Of([]byte("bytes")) {
			t.Fatalf("got %+v and %v", result, err)
		}
		return result
	}
	if !run(true).Ran || !run(true).Fetched || len(s.warnings) > 0 || !run(false).Ran || len(s.warnings) != 1 {
		t.Errorf("the warnings are %q", s.warnings)
	}
}

func TestALostBlobIsFetchedAgain(t *testing.T) {
	s := newServer()
	first, second := s.machine(t, inProcess), s.machine(t, inProcess)
	first.share(first.job("", "bytes"))
	j := second.job("", "bytes")
	result, _ := second.cook(j)
	second.Cache.Discard(result.Outputs[0].Digest)
	j.Again = true
	if result, got := second.cook(j); !result.Fetched || got != "bytes" {
		t.Errorf("got %q from %+v", got, result)
	}
}

func TestTagsKeepAnActionFromTheServer(t *testing.T) {
	s := newServer()
	f := s.machine(t, inProcess)
	uncached, local := f.job("", "a"), f.job("", "b")
	uncached.NoCache, local.NoRemoteCache = true, true
	if !f.share(uncached).Ran || !f.share(local).Ran || s.calls > 0 {
		t.Errorf("there were %d calls", s.calls)
	}
}

func TestLookUpsHoldNoSlotAndUploadsHoldUpNothing(t *testing.T) {
	const count = 300
	s := newServer()
	var asking, cooking sync.WaitGroup
	asking.Add(count)
	s.beforeResult = func(context.Context) error {
		asking.Done()
		asking.Wait()
		return nil
	}
	cooked := make(chan struct{})
	s.beforeUpload = func(context.Context) error {
		<-cooked
		return nil
	}
	f := s.machine(t, Options{Jobs: 1, Sandbox: sandbox.Off})
	for i := range count {
		j := f.job("", strings.Repeat("x", i))
		cooking.Go(func() { f.cook(j) })
	}
	cooking.Wait()
	close(cooked)
	if f.Flush(t.Context()); len(s.results) != count {
		t.Errorf("%d results were uploaded", len(s.results))
	}
}

func TestAnInterruptionEndsTheWaitForUploads(t *testing.T) {
	s := newServer()
	ctx, interrupt := context.WithCancel(t.Context())
	s.beforeUpload = func(ctx context.Context) error {
		interrupt()
		<-ctx.Done()
		return ctx.Err()
	}
	f := s.machine(t, inProcess)
	f.cook(f.job("", "bytes"))
	if f.Flush(ctx); len(s.results) > 0 || len(s.warnings) > 0 || !f.owed.Load() {
		t.Errorf("the server has %d results, with the warnings %q", len(s.results), s.warnings)
	}
}

func TestCatchingUp(t *testing.T) {
	s := newServer()
	f := newFixture(t, inProcess)
	held := map[string]work.Describe{}
	// build cooks a new input, or nothing, and reports whether all that it rests on was gone through.
	build := func(team remote.Team, input string) (listed bool) {
		f := f.again(team)
		if input != "" {
			j := f.job("", input)
			j.Locate = func() []string { paths, _ := j.Fetch(); return paths }
			j.Transfer = func(bool) func() { return func() {} }
			f.cook(j)
			held[string(f.Fingerprint(&j.Action))] = func() (*work.Action, work.Hooks, error) { return &j.Action, j.Hooks, nil }
		}
		f.CatchUp(t.Context(), []byte("request"), func(yield func(Fingerprint, work.Describe) bool) {
			listed = true
			for fingerprint, describe := range held {
				yield(Fingerprint(fingerprint), describe)
			}
		})
		return listed
	}
	build(remote.Team{}, "from before")
	if build(s.team(), ""); s.calls > 0 {
		t.Errorf("a build with no change made %d calls", s.calls)
	}
	if build(s.team(), "a"); len(s.results) != 2 {
		t.Errorf("the first change left %d results, want 2", len(s.results))
	}
	if build(s.team(), "b") || len(s.results) != 3 {
		t.Errorf("the second change went through everything, or left %d results", len(s.results))
	}
	failed := f.again(s.team())
	if _, err := failed.try(t.Context(), failed.job("refuse", "a")); err == nil {
		t.Fatal("the cook did not fail")
	}
	if failed.Flush(t.Context()); build(s.team(), "mended") {
		t.Error("the change after a failed cook went through everything")
	}
	working := s.beforeUpload
	s.beforeUpload = func(context.Context) error { return &remote.Fault{Kind: remote.Full, Err: errors.New("full")} }
	build(s.team(), "refused")
	s.beforeUpload = working
	if build(s.team(), "c"); len(s.results) != 6 {
		t.Errorf("the change after a failed upload left %d results, want 6", len(s.results))
	}
	build(remote.Team{}, "offline")
	if build(s.team(), "d"); len(s.results) != 8 {
		t.Errorf("the change after a build with no server left %d results, want 8", len(s.results))
	}
}

// command makes a program, and a folder with a program, an empty file and a folder in it.
func (f fixture) command() *job {
	f.Helper()
	if runtime.GOOS == "windows" {
		f.Skip("there may be no shell")
	}
	j := f.job("", "bytes")
	j.Cook, j.Outputs = nil, []work.Output{{Path: "out/run"}, {Path: "out/dir", Dir: true}, {Path: "out/empty", Dir: true}}
	j.Command = &work.Command{Script: "echo a >out/run; mkdir -p out/dir/x out/empty; echo b >out/dir/x/b; : >out/dir/x.c; chmod +x out/run out/dir/x/b"}
	for _, name := range []string{"sh", "mkdir", "chmod"} {
		located, err := program.FindTool(name, name, nil)
		tool := work.Tool{Found: located}
		if err != nil {
			f.Fatal(err)
		}
		source, err := ReadSource(io.Discard, tool.Found.Program)
		if err != nil {
			f.Fatal(err)
		}
		tool.Digest, tool.Files = source.Digest, []work.Input{{Path: tool.Found.Program, Blob: source.Blob}}
		j.Command.Tools = append(j.Command.Tools, tool)
	}
	return j
}

func TestWhichCommandsAreShared(t *testing.T) {
	strict, usual, off := Options{Sandbox: sandbox.Strict}, Options{}, inProcess
	weak := func(o Options) Options {
		o.Remote.ShareWeak = true
		return o
	}
	for _, c := range []struct {
		name, backend string
		writer        Options
		// whether a reader gets the result in the strict sandbox, the default one, and none
		want [3]bool
	}{
		{"strict", "", strict, [3]bool{true, true, true}},
		{"default", "", usual, [3]bool{}},
		{"default with share_weak", "", weak(usual), [3]bool{false, true, true}},
		{"off with share_weak", "", weak(off), [3]bool{false, false, true}},
		{"strict but not in force", "staged", strict, [3]bool{}},
		{"strict but not in force with share_weak", "staged", weak(strict), [3]bool{false, true, true}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newServer()
			if box, err := newFixture(t, strict).sandbox(); err != nil || !box.Confines() {
				t.Skip("this machine cannot confine a command")
			}
			t.Setenv("ABUILD_SANDBOX_BACKEND", c.backend)
			writer := s.machine(t, c.writer)
			want := writer.share(writer.command())
			t.Setenv("ABUILD_SANDBOX_BACKEND", "")
			for i, o := range []Options{strict, usual, off} {
				o.Remote = s.team()
				o.Remote.Cache = remote.Guard(s, remote.Options{ReadOnly: true, Patience: time.Hour, Warn: func(text string) { t.Error(text) }})
				reader := newFixture(t, o)
				got := reader.share(reader.command())
				if got.Fetched != c.want[i] || !cmp.Equal(got.Outputs, want.Outputs) || !got.Outputs[0].Executable {
					t.Fatalf("in mode %d got %+v, want %+v", o.Sandbox, got, want)
				}
				tree, _ := os.ReadFile(reader.Cache.BlobPath(got.Outputs[1].Digest))
				if files := work.DecodeTree(tree); len(files) != 2 || !files[1].Executable || !reader.Cache.Check(files[0].Digest) || !reader.Cache.Check(files[1].Digest) {
					t.Errorf("in mode %d the folder has %+v", o.Sandbox, files)
				}
			}
		})
	}
}

func TestDamageToAStrictResultDoesNotHideAWeakOne(t *testing.T) {
	s, weak := newServer(), Options{Remote: remote.Team{ShareWeak: true}}
	writer, reader := s.machine(t, weak), s.machine(t, weak)
	writer.share(writer.command())
	s.beforeResult = func(context.Context) error {
		s.beforeResult = func(context.Context) error { return nil }
		return &remote.Fault{Kind: remote.Corrupt, Err: errors.New("torn")}
	}
	if got := reader.share(reader.command()); !got.Fetched || len(s.warnings) != 1 {
		t.Errorf("got %+v, with the warnings %q", got, s.warnings)
	}
}
