//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/abuild/abuild/cmd/abuild/internal/servers"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// member is one of a team: a checkout with two textures, and a cache of its own.
type member struct {
	t          *testing.T
	dir, cache string
	env        []string
	printed    bytes.Buffer // by all its commands
}

func newMember(t *testing.T, settings string, env ...string) *member {
	t.Helper()
	m := &member{t: t, dir: t.TempDir(), cache: t.TempDir(), env: env}
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))); err != nil {
		t.Fatal(err)
	}
	m.write("dot.png", picture.String())
	m.write("abuild.toml", settings)
	m.write("ASSETS", `[texture(name = "t%d" % n, src = "dot.png", asset_name = "t%d" % n, max_size = n) for n in (4, 8)]`+"\n")
	return m
}

func (m *member) write(name, text string) {
	m.t.Helper()
	if err := os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o700); err != nil {
		m.t.Fatal(err)
	}
}

func (m *member) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(m.t.Context(), "abuild", args...)
	command.Dir = m.dir
	command.Env = append(append(os.Environ(), "ABUILD_CACHE_DIR="+m.cache, "NO_PROXY=*", "no_proxy=*"), m.env...)
	return command
}

// run returns standard output, and all that was printed.
func (m *member) run(status int, args ...string) (stdout, all string) {
	m.t.Helper()
	var out, errs bytes.Buffer
	command := m.command(args...)
	command.Stdout, command.Stderr = &out, &errs
	err := command.Run()
	all = errs.String() + out.String()
	if m.printed.WriteString(all); command.ProcessState.ExitCode() != status {
		m.t.Fatalf("abuild %q: %v, want status %d:\n%s", args, err, status, all)
	}
	return out.String(), all
}

// build requires the counts of actions, and one warning with some words or else none.
func (m *member) build(want servers.Counts, warning string, args ...string) {
	m.t.Helper()
	stdout, all := m.run(0, append([]string{"//...", "--json", "--remote-timeout=1m", "--credential-helper-timeout=1m"}, args...)...)
	var result printedBuild
	if err := json.Unmarshal([]byte(stdout), &result); err != nil || result.Remote == nil {
		m.t.Fatalf("%v:\n%s", err, all)
	}
	got := servers.Counts{Fetched: result.Remote.Fetched, Uploaded: result.Remote.Uploaded, Executed: result.Remote.Executed}
	if got != want || (len(result.Warnings) == 0) != (warning == "") || !strings.Contains(result.Warnings.Error(), warning) {
		m.t.Errorf("want %+v and the warning %q:\n%s", want, warning, all)
	}
}

// studio has followed docs/teams.md.
type studio struct {
	page, home, keys, token string
}

func newStudio(t *testing.T) *studio {
	t.Helper()
	page, err := os.ReadFile(testenv.Repo("docs", "teams.md"))
	if err != nil {
		t.Fatal(err)
	}
	s := &studio{home: t.TempDir()}
	_, s.page, _ = strings.Cut(string(page), "\n## nginx\n")
	s.keys = filepath.Join(s.home, ".config", "studio")
	testenv.Program(t, "openssl")
	script := exec.Command("sh", "-ec", `mkdir -p "$0"; cd "$0"; `+s.block("sh", 0, "DNS:cache.example.com", "IP:127.0.0.1")+"cat token", s.keys)
	token, err := script.Output()
	if err != nil {
		t.Fatalf("the page's commands: %v", err)
	}
	s.token = planted + strings.TrimSpace(string(token))
	return s
}

// block returns one of the page's, with this machine's names in place of its own.
func (s *studio) block(language string, index int, names ...string) string {
	text, _, _ := strings.Cut(strings.Split(s.page, "```"+language+"\n")[index+1], "```")
	return strings.NewReplacer(names...).Replace(text)
}

func (s *studio) serve(t *testing.T, index int, backend string) *testenv.Nginx {
	t.Helper()
	return testenv.StartNginx(t, testenv.NginxOptions{Cert: "the site's", GRPC: backend, Site: func(addr, root string) string {
		return s.block("nginx", index, "8443", addr, "9443", addr, "127.0.0.1:9092", backend, "/etc/abuild", s.keys, "/srv/abuild", root, "TOKEN", s.token)
	}})
}

func (s *studio) member(t *testing.T, server *testenv.Nginx, env ...string) *member {
	t.Helper()
	m := newMember(t, s.block("toml", 0, "https://cache.example.com:8443", server.URL), append(env, "HOME="+s.home)...)
	if err := os.Link(filepath.Join(s.keys, "ca.pem"), filepath.Join(m.dir, "ca.pem")); err != nil {
		t.Fatal(err)
	}
	return m
}

func (s *studio) buildMachine(t *testing.T, server *testenv.Nginx, token string) *member {
	t.Helper()
	m := s.member(t, server, "ABUILD_TOKEN="+token)
	m.write("abuild.local.toml", s.block("toml", 1))
	return m
}

func TestTheManualsNginx(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	server := s.serve(t, 0, "")
	none, key := servers.Counts{}, func(name string) string { return filepath.Join(s.keys, name) }

	s.member(t, server).build(none, "")
	s.member(t, server).build(none, "does not let this machine write", "--remote-upload-local-results")
	s.buildMachine(t, server, "another").build(none, "does not let this machine write")
	s.buildMachine(t, server, "").build(none, "variable ABUILD_TOKEN")
	s.buildMachine(t, server, s.token).build(servers.Counts{Uploaded: 2}, "")
	s.member(t, server).build(servers.Counts{Fetched: 2}, "")

	s.member(t, server).build(none, "certificate", "--tls-client-certificate=", "--tls-client-key=")
	s.member(t, server).build(none, "certificate", "--tls-certificate", key("me.pem"))

	// One file for both, indented and with Windows's line ends.
	m := s.member(t, server)
	var both []byte
	for _, name := range []string{"me.key", "me.pem"} {
		text, err := os.ReadFile(key(name))
		if err != nil {
			t.Fatal(err)
		}
		both = append(both, bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n  "))...)
	}
	m.write("both.pem", "\ufeff"+string(both))
	m.build(servers.Counts{Fetched: 2}, "", "--tls-client-certificate=both.pem", "--tls-client-key=")

	if out, err := exec.Command("openssl", "pkey", "-in", key("me.key"), "-aes128", "-passout", "pass:word", "-out", key("locked.key")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for flag, want := range map[string]string{
		"--tls-certificate=" + key("ca.key"):    "ca.key: there is no whole certificate",
		"--tls-client-certificate=none.pem":     "none.pem: cannot be read",
		"--tls-client-key=" + key("server.key"): "server.key: the key is damaged, or is not that of",
		"--tls-client-key=" + key("ca.pem"):     "ca.pem: there is no private key",
		"--tls-client-key=" + key("locked.key"): "locked.key: the key needs a passphrase",
	} {
		name, _, _ := strings.Cut(flag, "=")
		if _, all := m.run(exitWrongCall, "//...", flag); !strings.Contains(all, want) || !strings.HasPrefix(all, name+": ") {
			t.Errorf("%s: got %s, want %s", flag, all, want)
		}
	}
}

func TestTheManualsNginxBeforeTheReferenceServer(t *testing.T) {
	t.Parallel()
	s := newStudio(t)
	reference := reapitest.Reference(t)
	server := s.serve(t, 1, reference.Addr)

	s.member(t, server).build(servers.Counts{}, "denied access")
	s.buildMachine(t, server, s.token).build(servers.Counts{}, "certificate", "--tls-client-certificate=", "--tls-client-key=")
	s.buildMachine(t, server, s.token).build(servers.Counts{Uploaded: 2}, "")

	// The helper's first token is refused.
	m := s.member(t, server, "RIGHT="+s.token)
	m.write("helper", "#!/bin/sh\ntest -e runs && t=$RIGHT\ncat >>runs\n"+`echo "{\"headers\": {\"Authorization\": [\"Bearer ${t:-old}\"]}}"`)
	m.build(servers.Counts{Fetched: 2}, "", "--credential-helper=127.0.0.1=%workspace%/helper")
	if runs, _ := os.ReadFile(filepath.Join(m.dir, "runs")); string(runs) != strings.Repeat(`{"uri":"`+server.URL+"\"}\n", 2) {
		t.Errorf("the helper was asked:\n%s", runs)
	}
	m.search(reference.Dir)

	m = s.buildMachine(t, server, s.token)
	m.build(servers.Counts{Executed: 2, Uploaded: 2}, "", "--remote-executor", server.URL, "--platform=android", "--trace=trace.json")
	m.search()
}
