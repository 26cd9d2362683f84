package reload

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/abuild/abuild/internal/reload/reloadtest"
)

func listen(t *testing.T, folder string) *Endpoint {
	t.Helper()
	e, err := Listen(must(ParseAddress("")), folder)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	if err := e.Save(); err != nil {
		t.Fatal(err)
	}
	return e
}

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]Address{
		"": {loopback, 0}, "7000": {loopback, 7000}, ":7000": {loopback, 7000}, "localhost:1": {loopback, 1},
		"0.0.0.0": {"0.0.0.0", 0}, "10.1.2.3:9": {"10.1.2.3", 9}, "::": {"::", 0}, "[::1]": {"::1", 0}, "[::1]:9": {"::1", 9},
		"70000": {}, "-1": {}, "phone": {}, "1.2.3.4:x": {}, "true": {},
	} {
		if got, err := ParseAddress(text); got != want || (err != nil) != (want == Address{}) {
			t.Errorf("%q gave %v and %v", text, got, err)
		}
	}
}

func TestTheAddressAndTokenLast(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, FileName)
	e := listen(t, dir)
	first := reloadtest.ReadFile(t, file)
	if !strings.HasPrefix(first.Address, loopback+":") || first.Address != e.Addr().String() || len(first.Token) != 32 {
		t.Fatalf("got %+v", first)
	}
	if other := listen(t, t.TempDir()); other.Token == first.Token {
		t.Error("two workspaces share a token")
	}
	if _, err := Listen(Address{loopback, must(ParseAddress(first.Address)).port}, dir); err == nil {
		t.Error("a port that was asked for by number gave way to another")
	}

	second := listen(t, dir) // While the port is taken.
	moved := reloadtest.ReadFile(t, file)
	if moved.Address == first.Address || moved.Token != first.Token {
		t.Errorf("got %+v after %+v", moved, first)
	}
	_ = second.Close()
	if again := listen(t, dir); again.Addr().String() != moved.Address || again.Token != first.Token {
		t.Errorf("it listens on %s after %s", again.Addr(), moved.Address)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestATokenThatOthersCouldReadIsReplaced(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no modes")
	}
	dir := t.TempDir()
	file := filepath.Join(dir, FileName)
	first := listen(t, dir)
	if err := os.Chmod(file, 0o644); err != nil {
		t.Fatal(err)
	}
	if second := listen(t, dir); second.Token == first.Token || must(os.Stat(file)).Mode() != 0o600 {
		t.Errorf("the token was kept, or the mode is %v", must(os.Stat(file)).Mode())
	}
}
