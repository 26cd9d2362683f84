package access

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
)

// Address is where a server or a shared folder is. It prints with no secret.
type Address struct {
	// Scheme is grpc, grpcs, http or https, or "" for a folder.
	Scheme string
	// Folder is the path as it was given, which may be relative.
	Folder string
	url    url.URL // without the user
	user   *url.Userinfo
}

var (
	// A scheme of one letter is a drive.
	schemed = lazy.Regexp(`^([A-Za-z][A-Za-z0-9+.-]+):[/\\]`)
	// hostAndPort is what Bazel takes for a gRPC server, and nobody means as a folder.
	hostAndPort = lazy.Regexp(`^([^/\\]*@)?([\w.-]{2,}|\[[0-9A-Fa-f:]+\]):\d+(/|\?|$)|^[^/\\]{2,}:[^/\\]*@|^(?i:https?|grpcs?)(:|//)`)
	drivePath   = lazy.Regexp(`^/[A-Za-z]:`)
)

const schemes = "grpcs://, grpc://, https:// or http://"

// ParseAddress reads a URL or a folder's path. Its errors quote none of the text,
// since there is no telling which part of a broken URL is the password.
func ParseAddress(text string) (Address, error) {
	text = strings.TrimSpace(text)
	match := schemed().FindStringSubmatch(text)
	if match == nil {
		if hostAndPort().MatchString(text) || strings.Contains(text, "://") && strings.Index(text, "://") != 1 {
			return Address{}, diag.Errorf("", "the address does not say which protocol to speak").
				WithFix("start it with %s; or with ./ if it is a folder", schemes)
		}
		return Address{Folder: text}, nil
	}
	scheme := strings.ToLower(match[1])
	switch scheme {
	case "file":
		return fileAddress(text[len("file:"):])
	case "grpc", "grpcs", "http", "https":
		return serverAddress(scheme, text)
	}
	return Address{}, diag.Errorf("", "the address is of a protocol that abuild does not speak").
		WithFix("start it with %s; or mount the share, and give its folder", schemes)
}

// fileAddress takes file:///C:/cache as a drive, and file://server/share as a UNC path.
func fileAddress(rest string) (Address, error) {
	path := strings.ReplaceAll(rest, `\`, "/")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	for _, local := range []string{"//localhost/", "///"} {
		if after, ok := strings.CutPrefix(path, local); ok {
			path = "/" + after
			break
		}
	}
	if drivePath().MatchString(path) {
		path = path[1:]
	} else if strings.HasPrefix(path, "//") && drivePath().MatchString(path[1:]) {
		path = path[2:]
	}
	if host, _, _ := strings.Cut(strings.TrimPrefix(path, "//"), "/"); path == "//" || strings.HasPrefix(path, "//") && strings.Contains(host, "@") {
		return Address{}, diag.Errorf("", "the file: URL names no folder").WithFix("give the folder's path")
	}
	return Address{Folder: path}, nil
}

func serverAddress(scheme, text string) (Address, error) {
	const escape = "in a password, write / as %%2F, ? as %%3F, # as %%23, %% as %%25 and a space as %%20"
	u, err := url.Parse(text)
	// A password with one of those marks in it would pass for a host and a path.
	if err != nil || u.Fragment != "" || strings.Contains(u.EscapedPath()+u.RawQuery, "@") && u.User == nil {
		return Address{}, diag.Errorf("", "the URL cannot be read").WithFix("its form is %s://HOST[:PORT]; "+escape+"; after the host, write @ as %%40", scheme)
	}
	if u.Hostname() == "" {
		return Address{}, diag.Errorf("", "the URL names no host").WithFix("its form is %s://HOST[:PORT]", scheme)
	}
	if port, err := strconv.Atoi(u.Port()); u.Port() != "" && (err != nil || port < 1 || port > 65535) {
		return Address{}, diag.Errorf("", "the URL's port is not from 1 to 65535")
	}
	if u.User != nil && strings.Contains(u.EscapedPath(), "@") {
		return Address{}, diag.Errorf("", "the URL cannot be read").WithFix(escape + "; after the host, write @ as %%40")
	}
	a := Address{Scheme: scheme, url: *u, user: u.User}
	a.url.User = nil
	if a.IsGRPC() && (strings.Trim(u.Path, "/") != "" || u.RawQuery != "") {
		return Address{}, diag.Errorf("", "a %s:// URL has only a host and a port", scheme).
			WithFix("give an instance's name with --remote-instance-name, and a token with --remote-header")
	}
	return a, nil
}

// IsGRPC reports whether the server speaks the Remote Execution API.
func (a Address) IsGRPC() bool { return a.Scheme == "grpc" || a.Scheme == "grpcs" }

// URL is for a transport, and not for messages: it has any query. A user and password
// are left to [Credentials.Headers].
func (a Address) URL() string { return a.url.String() }

// String is the address as it may be shown.
func (a Address) String() string {
	if a.Scheme == "" {
		return a.Folder
	}
	return a.Scheme + "://" + a.url.Host + strings.TrimRight(a.url.EscapedPath(), "/")
}

func (a Address) host() string { return strings.ToLower(a.url.Hostname()) }
