package servers

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/remote/access"
)

// Flags name the servers and the way to them. Any that may hold a secret is plain text,
// and is read later: the flag parser quotes a value that it refuses.
type Flags struct {
	NoFarm                        bool // is no flag: the executor is then a cache at most
	Offline                       bool
	Cache, Executor, Instance     string
	Upload, AcceptCached          bool
	ShareWeak                     bool
	Binary                        string
	Jobs                          int
	Timeout, HelperTimeout        time.Duration
	TLS                           access.TLSFiles
	Headers, Properties, Helpers  []string
	CacheHeaders, ExecutorHeaders []string
}

// setup is what the flags and settings come to. It holds no open file or
// connection, and two that are deeply equal mean the same.
type setup struct {
	cache, executor        server
	instance, binary       string
	upload, acceptCached   bool
	shareWeak              bool
	jobs                   int
	timeout, helperTimeout time.Duration
	properties             map[string]string
	tls                    access.TLSFiles
	helpers                []access.Helper
	root                   string
	foreignFolder          *diag.Message // a warning of a cache that was left out
}

type server struct {
	access.Address
	headers []access.Header
}

func (s server) isSet() bool { return s.Address != access.Address{} }

// setup returns nil if there is no server to use.
func (f *Flags) setup(w *workspace.Workspace) (s *setup, err error) {
	if f.Offline || strings.TrimSpace(f.Cache+f.Executor) == "" {
		return nil, nil
	}
	s = &setup{
		instance: f.Instance, upload: f.Upload, acceptCached: f.AcceptCached, shareWeak: f.ShareWeak, jobs: f.Jobs,
		timeout: f.Timeout, helperTimeout: f.HelperTimeout, root: w.Root,
		binary: w.FlagPath("remote-binary", f.Binary), properties: map[string]string{},
		tls: access.TLSFiles{
			CA: w.FlagPath("tls-certificate", f.TLS.CA), Key: w.FlagPath("tls-client-key", f.TLS.Key),
			Certificate: w.FlagPath("tls-client-certificate", f.TLS.Certificate),
		},
	}
	for flag, text := range map[string]string{"tls-certificate": f.TLS.CA, "tls-client-certificate": f.TLS.Certificate, "tls-client-key": f.TLS.Key} {
		if strings.Contains(text, "-----") {
			return nil, w.Wrong(flag, diag.Errorf("", "this is PEM text, and not a path").WithFix("save it in a file, and name that"))
		}
	}
	if f.Jobs < 0 {
		return nil, w.Wrong("remote-jobs", diag.Errorf("", "want a number above zero"))
	}
	if s.cache, err = f.server(w, "remote-cache", f.Cache, "remote-cache-header", f.CacheHeaders); err != nil {
		return nil, err
	}
	if s.executor, err = f.server(w, "remote-executor", f.Executor, "remote-exec-header", f.ExecutorHeaders); err != nil {
		return nil, err
	}
	if s.executor.isSet() && !s.executor.IsGRPC() {
		return nil, w.Wrong("remote-executor", diag.Errorf("", "a farm is at a grpcs:// or grpc:// URL").WithFix("a folder or an HTTP server can only be a --remote-cache"))
	}
	if err := s.placeFolder(w); err != nil {
		return nil, err
	}
	if !s.cache.isSet() {
		s.cache = s.executor
	}
	if f.NoFarm {
		s.executor = server{}
	}
	if err := s.addLists(w, f); err != nil {
		return nil, err
	}
	return s, nil
}

func (f *Flags) server(w *workspace.Workspace, flag, url, headerFlag string, own []string) (s server, err error) {
	if s.Address, err = access.ParseAddress(url); err != nil {
		return s, w.Wrong(flag, err)
	}
	add := func(text, _ string) error {
		h, err := access.ParseHeader(text)
		s.headers = append(slices.DeleteFunc(s.headers, func(old access.Header) bool { return old.String() == h.String() }), h)
		return err
	}
	if err := w.EachOf("remote-header", f.Headers, add); err != nil {
		return s, err
	}
	return s, w.EachOf(headerFlag, own, add)
}

var windowsPath = lazy.Regexp(`^(\\\\|[A-Za-z]:[/\\])`)

// placeFolder makes a shared folder's path absolute. A team's file may give it in
// the form of another system, which here would be a new folder in the workspace.
func (s *setup) placeFolder(w *workspace.Workspace) error {
	path := s.cache.Folder
	foreign := windowsPath().MatchString(path)
	if runtime.GOOS == "windows" {
		foreign = strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//")
	}
	if !foreign {
		s.cache.Folder = w.FlagPath("remote-cache", path)
		return nil
	}
	m := diag.Errorf("", "%s is a path of another system", path).WithFix("set remote_cache in abuild.local.toml to where this machine has that folder")
	err := w.Wrong("remote-cache", m)
	if _, isSetting := w.Applied["remote-cache"]; !isSetting {
		return err
	}
	s.cache, s.foreignFolder = server{}, diag.From(err)
	s.foreignFolder.Text += ", so no shared cache is used"
	return nil
}

func (s *setup) addLists(w *workspace.Workspace, f *Flags) error {
	err := w.EachOf("remote-default-exec-properties", f.Properties, func(text, _ string) error {
		name, value, ok := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return diag.Errorf("", "a property is not NAME=VALUE").WithFix("write it as in OSFamily=linux")
		}
		s.properties[name] = strings.TrimSpace(value)
		return nil
	})
	if err != nil {
		return err
	}
	return w.EachOf("credential-helper", f.Helpers, func(text, dir string) error {
		h, err := access.ParseHelper(text)
		if rest, ok := strings.CutPrefix(h.Program, "%workspace%"); ok {
			h.Program = filepath.Join(w.Root, rest)
		} else if strings.ContainsAny(h.Program, `/\`) {
			h.Program = access.Resolve(dir, h.Program)
		}
		s.helpers = append(s.helpers, h)
		return err
	})
}

// Folder returns the shared cache's, or "" if the cache is no folder.
func (f *Flags) Folder(w *workspace.Workspace) (string, error) {
	s, err := f.setup(w)
	if s == nil {
		return "", err
	}
	return s.cache.Folder, nil
}
