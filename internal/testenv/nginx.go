package testenv

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

// NginxOptions are what a server has beyond a plain cache that anyone may write.
type NginxOptions struct {
	Cert, Key string // PEM files that turn on TLS, and HTTP/2 with it
	ClientCA  string // a PEM file of the authority whose certificates clients must show
	Token     string // that requests must carry, as "Authorization: Bearer TOKEN"
	GRPC      string // host:port of a plain gRPC server to stand in front of, and be no cache
	Location  string // more directives for "location /"
	Server    string // more directives for the server, such as other locations
	// Site, if set, gives all of a file for conf.d, and the options above only name the URL's scheme.
	Site func(addr, root string) string
}

// Nginx is a running server on loopback.
type Nginx struct {
	Addr string // 127.0.0.1:PORT
	URL  string // with http, https, grpc or grpcs, as the options have it
	Root string // the folder of what was stored
	// Stop ends it at once, with transfers under way. So does the end of the test.
	Stop func()
	dir  string
}

// StartNginx starts the real one, as a single process.
func StartNginx(t testing.TB, o NginxOptions) *Nginx {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the tests' nginx is set up for Unix")
	}
	program := "/usr/sbin/nginx" // not on the PATH of Debian's ordinary users
	if _, err := os.Stat(program); err != nil {
		program = Program(t, "nginx")
	}
	var log string
	// Another process can take the port between our choosing it and nginx's binding it.
	for range 3 {
		n := &Nginx{Addr: freeAddr(t), dir: t.TempDir()}
		n.Root = filepath.Join(n.dir, "root")
		n.URL = o.scheme() + "://" + n.Addr
		var started bool
		if started, log = n.start(t, program, o); started {
			return n
		}
	}
	t.Fatalf("nginx did not start:\n%s", log)
	return nil
}

func (n *Nginx) start(t testing.TB, program string, o NginxOptions) (started bool, log string) {
	t.Helper()
	conf := filepath.Join(n.dir, "nginx.conf")
	if err := os.Mkdir(n.Root, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(conf, []byte(n.config(o)), 0o600); err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, "-p", n.dir, "-c", conf)
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(ended)
	}()
	n.Stop = sync.OnceFunc(func() {
		_ = cmd.Process.Kill()
		<-ended
	})
	t.Cleanup(n.Stop)
	for deadline := time.After(time.Minute); ; {
		// It writes this once its sockets listen.
		if _, err := os.Stat(filepath.Join(n.dir, "nginx.pid")); err == nil {
			return true, ""
		}
		select {
		case <-ended:
			return false, stderr.String()
		case <-deadline:
			n.Stop()
			return false, stderr.String()
		case <-time.After(2 * time.Millisecond):
		}
	}
}

// Requests returns a line for each that has ended: "METHOD PATH STATUS PROTOCOL CONNECTION",
// where the last is a serial number. A line is written just after its answer is sent.
func (n *Nginx) Requests() []string {
	log, _ := os.ReadFile(filepath.Join(n.dir, "access.log"))
	return strings.FieldsFunc(string(log), func(r rune) bool { return r == '\n' })
}

func (o NginxOptions) scheme() string {
	scheme := "http"
	if o.GRPC != "" {
		scheme = "grpc"
	}
	if o.Cert != "" {
		scheme += "s"
	}
	return scheme
}

func (n *Nginx) config(o NginxOptions) string {
	listen, server := n.Addr, o.Server
	location := "dav_methods PUT; create_full_put_path on;"
	if o.GRPC != "" {
		location = "grpc_pass grpc://" + o.GRPC + "; grpc_read_timeout 1h;"
		server += "\nignore_invalid_headers off;" // the name of RequestMetadata's header has dots
	}
	if o.Cert != "" {
		listen += " ssl"
		server += fmt.Sprintf("\nssl_certificate %q; ssl_certificate_key %q; ssl_protocols TLSv1.2 TLSv1.3;", o.Cert, o.Key)
	}
	if o.Cert != "" || o.GRPC != "" {
		listen += " http2"
	}
	if o.ClientCA != "" {
		server += fmt.Sprintf("\nssl_client_certificate %q; ssl_verify_client on;", o.ClientCA)
	}
	if o.Token != "" {
		server += fmt.Sprintf("\nif ($http_authorization != %q) { return 401; }", "Bearer "+o.Token)
	}
	site := fmt.Sprintf("server {\nlisten %s; root %q; client_max_body_size 0;\n%s\nlocation / { %s %s }\n}", listen, n.Root, server, location, o.Location)
	if o.Site != nil {
		site = o.Site(n.Addr, n.Root)
	}
	// The number of connections is that of Debian's own configuration.
	return fmt.Sprintf(`daemon off; master_process off; pid nginx.pid; error_log stderr warn;
events { worker_connections 768; }
http {
	log_format short '$request_method $request_uri $status $server_protocol $connection';
	access_log access.log short;
	client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
	uwsgi_temp_path uwsgi; scgi_temp_path scgi;
	sendfile on;
	%s
}
`, site)
}

func freeAddr(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().String()
}
