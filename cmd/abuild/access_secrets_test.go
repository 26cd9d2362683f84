//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/abuild/abuild/cmd/abuild/internal/servers"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

// planted starts each secret, so that one search finds any, even cut short.
const planted = "Zq7xPlanted"

// withSecrets returns a member who sends one by every road but the URL.
func withSecrets(t *testing.T) *member {
	t.Helper()
	vault := &member{t: t, dir: t.TempDir()}
	vault.write("token", planted+"File\n")
	vault.write("helper", "#!/bin/sh\necho "+planted+"Aside >&2\n"+`echo '{"headers": {"x-helper": ["`+planted+`Helper"]}}'`)
	return newMember(t, fmt.Sprintf("credential_helper = '%s/helper'\ncredential_helper_timeout = 60\nremote_timeout = 60\n[remote_header]\n"+
		"x-plain = '%sPlain'\nx-variable = '${A_TOKEN}'\nx-file = '${file:%[1]s/token}'\n", vault.dir, planted), "A_TOKEN="+planted+"Variable")
}

// search fails if a secret is in what was printed, or in any file but the settings.
func (m *member) search(more ...string) {
	m.t.Helper()
	check := func(name string, data []byte) {
		// The second is how the URL's user and password start in a header.
		for _, secret := range []string{planted, base64.StdEncoding.EncodeToString([]byte("me:" + planted[:9]))} {
			if at := bytes.Index(data, []byte(secret)); at >= 0 {
				m.t.Errorf("%s has a secret: %q", name, data[max(at-200, 0):min(at+50, len(data))])
			}
		}
	}
	check("the output", m.printed.Bytes())
	for _, dir := range append(more, m.dir, m.cache) {
		err := filepath.WalkDir(dir, func(path string, e fs.DirEntry, err error) error {
			if check("a name", []byte(path)); err == nil && e.Type().IsRegular() && e.Name() != "abuild.toml" {
				var data []byte
				data, err = os.ReadFile(path)
				check(path, data)
			}
			return err
		})
		if err != nil {
			m.t.Fatal(err)
		}
	}
}

func withPassword(url string) string {
	return strings.Replace(url, "://", "://me:"+planted+"Password@", 1)
}

func TestNoSecretIsKept(t *testing.T) {
	t.Parallel()
	var demands string
	for variable, value := range map[string]string{
		"http_x_plain": "Plain", "http_x_variable": "Variable", "http_x_file": "File", "http_x_helper": "Helper", "http_x_flag": "Flag", "arg_sig": "Query",
	} {
		demands += fmt.Sprintf("if ($%s != %s%s) { return 401; }\n", variable, planted, value)
	}
	demands += "if ($remote_user != me) { return 401; }"
	server := testenv.StartNginx(t, testenv.NginxOptions{Server: demands})
	flags := []string{"--remote-cache", withPassword(server.URL) + "/?sig=" + planted + "Query", "--remote-header=x-flag=" + planted + "Flag", "--trace=trace.json"}

	writer := withSecrets(t)
	writer.build(servers.Counts{Uploaded: 2}, "", append(flags, "--manifest=manifest.json")...)
	writer.search(server.Root)

	reader := withSecrets(t)
	reader.build(servers.Counts{Fetched: 2}, "", flags...)
	reader.write("ASSETS", `pak(name = "p", assets = ["dot.png"])`+"\n"+`defaults(texture, max_size = 16)`+"\n")
	for _, args := range [][]string{{"report", "//:p"}, {"report", "//:p", "--json"}, {"explain"}, {"query", "deps(//...)"}, {"help", "build"}} {
		reader.run(0, append(args, flags...)...)
	}
	reader.search(server.Root)
}

func TestNoSecretIsEchoed(t *testing.T) {
	t.Parallel()
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		echo := fmt.Sprint(password, r.URL.RawQuery, r.Header)
		if strings.HasPrefix(r.URL.Path, "/garbled") { // Go's client quotes a line that it cannot read.
			conn, _, _ := http.NewResponseController(w).Hijack()
			fmt.Fprintf(conn, "%s\r\n\r\n", strings.ReplaceAll(echo, " ", ""))
			conn.Close()
			return
		}
		http.Error(w, echo, http.StatusBadRequest)
	}))
	defer web.Close()
	farm := reapitest.NewFake(t, grpc.ChainUnaryInterceptor(func(ctx context.Context, _ any, _ *grpc.UnaryServerInfo, _ grpc.UnaryHandler) (any, error) {
		md, _ := metadata.FromIncomingContext(ctx)
		return nil, status.Error(codes.PermissionDenied, fmt.Sprint(md["authorization"], md["x-plain"], md["x-variable"], md["x-file"], md["x-helper"]))
	}))
	for _, flag := range []string{
		"--remote-cache=" + withPassword(web.URL) + "?sig=" + planted + "Query",
		"--remote-cache=" + withPassword(web.URL) + "/garbled?sig=" + planted + "Query",
		"--remote-executor=" + withPassword(farm.URL),
	} {
		m := withSecrets(t)
		m.build(servers.Counts{}, access.Hidden, flag, "--trace=trace.json")
		m.search()
	}
}

func TestNoSecretIsQuoted(t *testing.T) {
	t.Parallel()
	m := newMember(t, "")
	for _, args := range [][]string{
		{"--remote-cache", "htps://me:" + planted + "@127.0.0.1:1"},
		{"--remote-cache", "http://me:" + planted + "%@127.0.0.1:1"},
		{"--remote-executor", "http://me:" + planted + "@127.0.0.1:1"},
		{"--remote-cache=shared", "--remote-header", planted},
		{"--remote-cache=shared", "--remote-header", "Authorization=Bearer", planted},
		{"--remote-headers=a=" + planted},
		{"-remote-header=a=" + planted},
		{"---remote-header=a=" + planted},
	} {
		m.run(exitWrongCall, append([]string{"//...", "--json"}, args...)...)
	}
	for _, settings := range []string{
		"remote_cache = 'me:" + planted + "@127.0.0.1:1'",
		"remote_cache = 'shared'\nremote_header = 'Bearer " + planted + "'",
		"remote_headers = 'a=" + planted + "'",
		"remote_header = [['a=" + planted + "']]",
		"remote_header = \"a=" + planted + "\n",
		"[remote_header]\na = " + planted,
		"[tools]\nremote_header = 'a=" + planted + "'",
		"[config.release]\nremote_cache = 'http://me:" + planted + "@127.0.0.1:1'",
	} {
		m.write("abuild.toml", settings)
		m.run(exitFailed, "//...", "--json")
	}
	m.search()
}
