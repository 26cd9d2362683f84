package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestDoctorAsksTheServerAndKeepsItsToken(t *testing.T) {
	const good, bad = "good-s3cr3t-t0ken", "wrong-s3cr3t-t0ken"
	var asked, writes atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1); r.Method != http.MethodGet && r.Method != http.MethodHead {
			writes.Add(1)
		}
		if token := r.Header.Get("Authorization"); token != "Bearer "+good {
			http.Error(w, "who is "+token+"?", http.StatusUnauthorized)
			return
		}
		http.NotFound(w, r)
	}))
	defer server.Close()
	dir := t.TempDir()
	doctor := func(token, want string, args ...string) {
		t.Helper()
		text := fmt.Sprintf("remote_cache = %q\nremote_header = [\"Authorization=Bearer %s\"]\n", server.URL, token)
		err := errors.Join(os.WriteFile(filepath.Join(dir, "abuild.toml"), nil, 0o644), os.WriteFile(filepath.Join(dir, "abuild.local.toml"), []byte(text), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		output, err := exec.Command("abuild", append([]string{"doctor", "-C", dir, "--cache-dir", filepath.Join(dir, ".cache")}, args...)...).CombinedOutput()
		if err != nil || !strings.Contains(string(output), want) || strings.Contains(string(output), "s3cr3t") {
			t.Errorf("want %q and no token, got %v:\n%s", want, err, output)
		}
	}
	doctor(good, "nothing that would fail a build", "--offline")
	if asked.Load() != 0 {
		t.Error("--offline asked the server")
	}
	doctor(good, "ok       servers   the shared cache at "+server.URL+" answers")
	doctor(bad, "warning  servers   the shared cache at "+server.URL)
	doctor(bad, "401", "--json")
	if writes.Load() != 0 {
		t.Error("the server was written to")
	}
}
