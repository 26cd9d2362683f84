package actions

import (
	"crypto/sha256"
	"errors"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/abuild/abuild/actions/internal/courier"
	"github.com/abuild/abuild/actions/internal/farm"
	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/digest"
	"github.com/abuild/abuild/internal/work"
	"github.com/abuild/abuild/sandbox"
)

func FuzzFarmJob(f *testing.F) {
	job := &farmJob{
		Action: work.Action{
			Inputs:  []work.Input{{Path: "a", Blob: work.Blob{Digest: digest.Digest{1}, Size: 2}}, {Path: "b", EmptyDir: true}},
			Outputs: []work.Output{{Path: "c", Dir: true}}, Timeout: time.Second,
			Command: &work.Command{Script: "s", Args: []string{"x"}, Env: []string{"A=b"}, Network: true, Batch: true, Log: "l", Tolerated: []string{"2=E"}}, Cook: &work.Cook{Cooker: "k", Options: []byte("{}")},
		},
		identity: digest.Digest{3}, scheme: commandScheme, mode: sandbox.Strict,
		hashes: [][32]byte{{5}, {}},
		tools:  []wantedTool{{"sh", "/bin/sh", []string{"/lib"}, []string{"/d"}, [32]byte{4}}},
	}
	if got, ok := decodeFarmJob(job.encode()); !ok || !reflect.DeepEqual(got, job) {
		f.Fatalf("got %+v, want %+v", got, job)
	}
	f.Add(job.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if job, ok := decodeFarmJob(data); ok {
			if again, _ := decodeFarmJob(job.encode()); !reflect.DeepEqual(again, job) {
				t.Errorf("%+v came back as %+v", job, again)
			}
		}
	})
}

func FuzzFarmReport(f *testing.F) {
	report := &farmReport{
		job: [32]byte{6}, verdict: cookerRefused, weakness: "w", trouble: "t", tool: 2,
		result:  work.Result{Outputs: []work.Blob{{Digest: digest.Digest{1}, Size: 2, Executable: true}}, Warnings: []cook.Problem{{Input: 1, Text: "dull"}}, Took: 5, Printed: "p"},
		problem: &cook.Problem{Input: cook.Attributes, Where: "w", Text: "torn", Fix: "f", More: []cook.Problem{{Text: "more"}}},
	}
	if got, ok := decodeFarmReport(report.encode()); !ok || !reflect.DeepEqual(got, report) {
		f.Fatalf("got %+v, want %+v", got, report)
	}
	f.Add(report.encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if report, ok := decodeFarmReport(data); ok {
			if again, _ := decodeFarmReport(report.encode()); !reflect.DeepEqual(again, report) {
				t.Errorf("%+v came back as %+v", report, again)
			}
		}
	})
}

func TestAFarmsFolderIsChecked(t *testing.T) {
	f := newFixture(t, Options{})
	part := work.Blob{Digest: digest.Digest{1}, Size: 1}
	for paths, want := range map[string]string{
		"a.txt a/b": "",
		"../a":      "cannot be a file's name",
		"/a":        "malformed",
		"a a":       "malformed",
		"b a":       "malformed",
		"a a/b":     "twice",
		"absent":    "not those that its report names",
	} {
		var files []work.Input
		for path := range strings.FieldsSeq(paths) {
			files = append(files, work.Input{Path: path, Blob: part})
		}
		e := &execution{Runner: f.Runner, Action: &work.Action{Outputs: []work.Output{{Path: "out", Dir: true}}}}
		tree, err := e.putBytes(work.EncodeTree(files))
		if err != nil {
			t.Fatal(err)
		}
		reply := &farm.Reply{Outputs: []courier.Local{local(tree)}}
		if paths != "absent" {
			reply.Parts = []courier.Local{local(part)}
		}
		err = e.adoptReply(&farmReport{result: work.Result{Outputs: []work.Blob{tree}}}, reply)
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", paths, err, want)
		}
	}
}

func TestOnlyACookersVerdictIsTakenFromAFarm(t *testing.T) {
	f := newFixture(t, Options{})
	for options, want := range map[string]verdict{"warn": succeeded, "refuse": cookerRefused, "panic": failed} {
		var report farmReport
		_, err := f.try(t.Context(), f.job(options, "text"))
		if report.judge(err); report.verdict != want {
			t.Errorf("%s: the verdict is %d, want %d", options, report.verdict, want)
		}
	}
}

func TestAFarmsResultOfAnotherJobIsRefused(t *testing.T) {
	s := newServer()
	team := s.team()
	team.Executor = team.Cache
	f, report := newFixture(t, Options{}), farmReport{verdict: succeeded, job: sha256.Sum256([]byte("one"))}
	for job, want := range map[string]error{"one": nil, "another": declined{}} {
		e := &execution{Runner: f.Runner, Action: &work.Action{}}
		if err := newFarmExecutor(&team, f.courier).accept(e, &farm.Reply{Job: []byte(job), Report: report.encode()}); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", job, err, want)
		}
	}
	if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "another action's") {
		t.Errorf("the warnings are %q", s.warnings)
	}
}
