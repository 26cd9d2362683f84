package main

import (
	"context"
	"os"
	"strings"
	"syscall"
	"testing"

	"cloud.google.com/go/longrunning/autogen/longrunningpb"
	"google.golang.org/grpc"

	"github.com/abuild/abuild/internal/testenv/reapitest"
)

const farmGated = `
-- ASSETS --
[genrule(name = n, srcs = ["in.txt"], outs = [n + ".txt"], cmd = "CONNECT; cat $< > $@", GATED) for n in ["a", "b", "c"]]
-- in.txt --
text
`

func TestFarmJobsHoldNoLocalSlot(t *testing.T) {
	t.Parallel()
	w := newTrial(t, farmGated)
	g, fake := w.newGate(), reapitest.NewFake(t)
	w.env = []string{noLocalCommands}
	b := w.start("//...", "--remote-executor", fake.URL, "--jobs=1", "--remote-jobs=2", patient)
	first, second := g.arrival(), g.arrival()
	if n := fake.Calls("Execute"); n != 2 {
		t.Errorf("%d actions were sent at once, want 2", n)
	}
	first.Close()
	second.Close()
	g.open()
	b.succeeds().ranOnFarm()
}

func TestFarmLostInMidAction(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]func(*trial, gate, *reapitest.Fake){
		"killed": func(w *trial, g gate, fake *reapitest.Fake) {
			b := w.start(":a", "--remote-executor", fake.URL, patient)
			defer g.arrival().Close()
			fake.Stop()
			g.open()
			b.succeeds().ran("//:a").says("warning: the farm at")
			w.gives("a.txt", "text\n")
		},
		"interrupted": func(w *trial, g gate, fake *reapitest.Fake) {
			b := w.start(":a", "--remote-executor", fake.URL, patient)
			defer g.arrival().Close()
			w.must(b.cmd.Process.Signal(syscall.SIGINT))
			if b.wait().status != exitInterrupted || len(b.news().Warnings) > 0 {
				w.Errorf("status %d:\n%s", b.status, &b.stderr)
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, farmGated)
			test(w, w.newGate(), reapitest.NewFake(t))
		})
	}
}

func TestFarmThatQueuesForEver(t *testing.T) {
	t.Parallel()
	w := newTrial(t, farmGated)
	w.newGate().open()
	fake := reapitest.NewFake(t, grpc.ChainStreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
		if !strings.HasSuffix(info.FullMethod, "/Execute") {
			return serve(server, stream)
		}
		if err := stream.SendMsg(&longrunningpb.Operation{Name: "queued"}); err != nil {
			return err
		}
		<-stream.Context().Done()
		return nil
	}))
	// A machine that is slow enough meets the limit on one call first, which ends the same way.
	b := w.build("//...", "--remote-executor", fake.URL, "--remote-jobs=1", "--remote-timeout=500ms").ran("//:a", "//:b", "//:c").says("warning: the farm")
	t.Log(b.stderr.String())
	w.gives("c.txt", "text\n")
}

func TestFarmFaultsCostAWarning(t *testing.T) {
	t.Parallel()
	fake := reapitest.NewFake(t)
	for name, fault := range map[string]reapitest.Switches{
		"wrong bytes": {WrongBytes: true},
		"evicting":    {Evicting: true},
		"undeclared":  {UndeclaredOutput: "../escape"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newTrial(t, "-- ASSETS --\n"+`genrule(name = "a", outs = ["a.txt"], cmd = "echo `+name+` > $@")`)
			fake.Set(fault)
			before := len(fake.Executed())
			w.build(":a", "--remote-executor", fake.URL, patient).ran("//:a").says("warning: the farm at")
			w.gives("a.txt", name+"\n")
			if len(fake.Executed()) != before+1 {
				t.Errorf("the farm ran %d actions, want 1", len(fake.Executed())-before)
			}
		})
	}
}

// The farm shares this machine's files, so a link is turned while it runs a command.
func TestFarmMustHaveTheSameTools(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]struct{ link, target, says string }{
		"program": {"../bin/say", "say-other", "differs from this machine's"},
		"dirs":    {"../data", "data-other", "differs from this machine's"},
		"absent":  {"../bin/say", "nowhere", "it is not installed there"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newTrial(t, "")
			w.write("../bin/say-own", "#!/bin/sh\nread word < "+w.path("../data/word")+"; echo $word\n")
			w.write("../bin/say-other", "#!/bin/sh\necho other\n")
			w.write("../data-own/word", "own\n")
			w.write("../data-other/word", "other\n")
			w.link("../bin/say", "say-own")
			w.link("../data", "data-own")
			w.write("ASSETS", `tool(name = "say", program = "`+w.path("../bin/say")+`", dirs = ["`+w.path("../data")+`"])
genrule(name = "a", outs = ["a.txt"], cmd = "say > $@", tools = [":say"])
genrule(name = "b", srcs = [":a"], outs = ["b.txt"], cmd = "say > $@", tools = [":say"])`)
			own, err := os.Readlink(w.path(fault.link))
			w.must(err)
			turn := func(target string) {
				if now, _ := os.Readlink(w.path(fault.link)); now != target {
					w.link(fault.link, target)
				}
			}
			fake := reapitest.NewFake(t,
				grpc.ChainStreamInterceptor(func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
					if strings.HasSuffix(info.FullMethod, "/Execute") {
						turn(fault.target)
					}
					return serve(server, stream)
				}),
				grpc.ChainUnaryInterceptor(func(ctx context.Context, request any, info *grpc.UnaryServerInfo, serve grpc.UnaryHandler) (any, error) {
					if strings.HasSuffix(info.FullMethod, "/BatchReadBlobs") {
						turn(own)
					}
					return serve(ctx, request)
				}))
			w.build(":b", "--remote-executor", fake.URL, patient).saysOnce("the farm cannot run the tool say").says(fault.says)
			w.gives("b.txt", "own\n")
			if n := len(fake.Executed()); n != 1 {
				t.Errorf("the farm was tried %d times, want once", n)
			}
		})
	}
}
