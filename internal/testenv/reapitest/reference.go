// Package reapitest starts servers of the Remote Execution API on loopback, for the length of a test.
//
//   - [Reference] is Bazel's own server: not ours, but lenient and old.
//   - [NewFake] is written from the spec. It refuses what the spec forbids, counts calls, and has
//     [Switches] for what a server may offer and for what may go wrong with it.
package reapitest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/testenv"
)

// Server is Bazel's reference server.
type Server struct {
	Addr string // 127.0.0.1:PORT
	URL  string // grpc://127.0.0.1:PORT
	Dir  string // its folder "cas" has a file for each blob and result

	cmd *exec.Cmd
}

// Reference starts the server with any flags of its own. It is a JVM, which takes seconds:
// start one for a test, and share it between subtests.
func Reference(t testing.TB, flags ...string) *Server {
	t.Helper()
	return startReference(t, nil, flags)
}

// BusyReference starts more slowly, and then hashes many times as fast. The server
// hashes all the inputs of every action that it runs.
func BusyReference(t testing.TB) *Server {
	t.Helper()
	return startReference(t, []string{"REAPI_SERVER_JVM_FLAGS=-XX:+UseSerialGC -XX:-UsePerfData"}, nil)
}

func startReference(t testing.TB, env, flags []string) *Server {
	t.Helper()
	testenv.Program(t, "javac")
	for _, path := range []string{"/usr/share/bazel/A-server.jar", "/usr/src/bazel-bootstrap"} {
		if _, err := os.Stat(path); err != nil {
			testenv.Missing(t, "Debian's bazel-bootstrap and bazel-bootstrap-source are not installed")
		}
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	classes, err := testenv.CacheDir("reapi-server")
	must(err)
	s := &Server{Dir: t.TempDir()}
	log, err := os.Create(filepath.Join(s.Dir, "log"))
	must(err)
	defer log.Close()

	script := testenv.Repo("internal", "testenv", "reapitest", "reapi-server.sh")
	s.cmd = exec.Command(testenv.Program(t, "bash"), append([]string{script, "0", s.Dir}, flags...)...)
	s.cmd.Env = append(os.Environ(), "REAPI_SERVER_CLASSES="+classes, "REAPI_SERVER_UNTIL_EOF=1")
	s.cmd.Env, s.cmd.Stderr = append(s.cmd.Env, env...), log
	// The pipe closes, and so ends the server, even if the test dies before its clean-up.
	_, err = s.cmd.StdinPipe()
	must(err)
	out, err := s.cmd.StdoutPipe()
	must(err)
	must(s.cmd.Start())
	t.Cleanup(s.Stop)
	port, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		text, _ := os.ReadFile(log.Name())
		t.Fatalf("the reference server did not start:\n%s", text)
	}
	s.Addr = "127.0.0.1:" + strings.TrimSpace(port)
	s.URL = "grpc://" + s.Addr
	return s
}

// Stop kills the server, whatever it is doing.
func (s *Server) Stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}
