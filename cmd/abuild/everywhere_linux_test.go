package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"

	"github.com/abuild/abuild/internal/testenv"
)

// otherBuilds start the builds of abuild that must agree with the plain one for amd64.
// .ci/run compiles with the same settings, so that Go's cache serves both.
var otherBuilds = map[string]func(t *testing.T) launcher{
	"v3": func(t *testing.T) launcher {
		if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA || !cpu.X86.HasBMI2 {
			testenv.Missing(t, "this CPU cannot run GOAMD64=v3")
		}
		return launch(testenv.Abuild(t, "GOAMD64=v3", "CGO_ENABLED=0"))
	},
	"arm64": func(t *testing.T) launcher {
		return launch(testenv.Program(t, "qemu-aarch64"), testenv.Abuild(t, "GOARCH=arm64"))
	},
	"windows": func(t *testing.T) launcher {
		return relaying(t, "sh", "assimp", "ffmpeg", "oggenc", "glslangValidator", "spirv-cross")
	},
}

func TestFourBuildsOfAbuildCookTheSamePaks(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		testenv.Missing(t, "the four builds need an amd64 machine")
	}
	t.Parallel()
	sources := newEverything(t)
	w := sources.copy(t)
	plain := launch(testenv.Abuild(t))
	want := w.build(t, plain)
	t.Run("line ends", func(t *testing.T) { everything{sources.dir, w.cache}.checkLineEnds(t, plain, want) })
	t.Run("coverage", func(t *testing.T) { w.mustUseEverything(t, want) })
	for name, start := range otherBuilds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			abuild, w := start(t), sources.copy(t)
			want.mustEqual(t, w.build(t, abuild))
			if again := w.build(t, abuild); len(again.ran) > 0 {
				t.Errorf("a second build ran %v", again.ran)
			}
			clean := abuild("clean")
			clean.Dir = w.dir
			out, err := clean.CombinedOutput()
			if left, _ := os.ReadDir(filepath.Join(w.dir, "abuild-out")); err != nil || len(left) > 0 {
				t.Errorf("clean left %v: %v\n%s", left, err, out)
			}
		})
	}
}

// relaying gives the Windows build a PATH of relays to this machine's programs.
func relaying(t *testing.T, names ...string) launcher {
	testenv.Wine(t.Context(), t) // It may skip the test, which is best done before compiling.
	abuild, bin := testenv.Abuild(t, "GOOS=windows"), t.TempDir()
	relay := filepath.Join(bin, "relay.exe")
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s", "-o", relay, "./testdata/everything/relay")
	build.Env = append(os.Environ(), "GOOS=windows")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	programs := map[string]string{}
	for _, name := range names {
		programs[name] = testenv.Program(t, name)
		orFatal(t, os.Link(relay, filepath.Join(bin, name+".exe")))
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	orFatal(t, err)
	t.Cleanup(func() { listener.Close() })
	// Only a program that can read the test's folder may have commands run.
	secret := rand.Text()
	orFatal(t, os.WriteFile(filepath.Join(bin, "address"), []byte(listener.Addr().String()+" "+secret), 0o600))
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go serveRelay(conn, secret, programs)
		}
	}()
	return func(args ...string) *exec.Cmd {
		cmd := testenv.Wine(t.Context(), t, append([]string{abuild}, args...)...)
		cmd.Env = append(cmd.Env, "WINEPATH="+onDriveZ(bin))
		return cmd
	}
}

// serveRelay runs a program in the folder that the Windows build has staged for it.
func serveRelay(conn net.Conn, secret string, programs map[string]string) {
	defer conn.Close()
	var call struct {
		Secret, Program, Dir string
		Args                 []string
	}
	if json.NewDecoder(conn).Decode(&call) != nil || call.Secret != secret {
		return
	}
	cmd := exec.Command(programs[call.Program], call.Args...)
	cmd.Dir = strings.ReplaceAll(strings.TrimPrefix(call.Dir, "Z:"), `\`, "/")
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	out, err := cmd.CombinedOutput()
	if _, ended := errors.AsType[*exec.ExitError](err); err != nil && !ended {
		out = append(out, err.Error()...)
	}
	_ = json.NewEncoder(conn).Encode(map[string]any{"Output": out, "Status": cmd.ProcessState.ExitCode()})
}
