package main

import (
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote/access"
)

// remoteSetup is what the flags and settings come to. It holds no open file or
// connection, and two that are deeply equal mean the same.
type remoteSetup struct {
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
func (f *remoteFlags) setup(w *workspace) (s *remoteSetup, err error) {
	if f.offline || strings.TrimSpace(f.cache+f.executor) == "" {
		return nil, nil
	}
	s = &remoteSetup{
		instance: f.instance, upload: f.upload, acceptCached: f.acceptCached, shareWeak: f.shareWeak, jobs: f.jobs,
		timeout: time.Duration(f.timeout), helperTimeout: time.Duration(f.helperTimeout), root: w.root,
		binary: w.flagPath("remote-binary", f.binary), properties: map[string]string{},
		tls: access.TLSFiles{
			CA: w.flagPath("tls-certificate", f.tls.CA), Key: w.flagPath("tls-client-key", f.tls.Key),
			Certificate: w.flagPath("tls-client-certificate", f.tls.Certificate),
		},
	}
	for flag, text := range map[string]string{"tls-certificate": f.tls.CA, "tls-client-certificate": f.tls.Certificate, "tls-client-key": f.tls.Key} {
		if strings.Contains(text, "-----") {
			return nil, w.wrong(flag, diag.Errorf("", "this is PEM text, and not a path").WithFix("save it in a file, and name that"))
		}
	}
	if f.jobs < 0 {
		return nil, w.wrong("remote-jobs", diag.Errorf("", "want a number above zero"))
	}
	if s.cache, err = f.server(w, "remote-cache", f.cache, "remote-cache-header", f.cacheHeaders); err != nil {
		return nil, err
	}
	if s.executor, err = f.server(w, "remote-executor", f.executor, "remote-exec-header", f.executorHeaders); err != nil {
		return nil, err
	}
	if s.executor.isSet() && !s.executor.IsGRPC() {
		return nil, w.wrong("remote-executor", diag.Errorf("", "a farm is at a grpcs:// or grpc:// URL").WithFix("a folder or an HTTP server can only be a --remote-cache"))
	}
	if err := s.placeFolder(w); err != nil {
		return nil, err
	}
	if !s.cache.isSet() {
		s.cache = s.executor
	}
	if f.noFarm {
		s.executor = server{}
	}
	if err := s.addLists(w, f); err != nil {
		return nil, err
	}
	return s, nil
}

func (f *remoteFlags) server(w *workspace, flag, url, headerFlag string, own []string) (s server, err error) {
	if s.Address, err = access.ParseAddress(url); err != nil {
		return s, w.wrong(flag, err)
	}
	add := func(text, _ string) error {
		h, err := access.ParseHeader(text)
		s.headers = append(slices.DeleteFunc(s.headers, func(old access.Header) bool { return old.String() == h.String() }), h)
		return err
	}
	if err := w.eachOf("remote-header", f.headers, add); err != nil {
		return s, err
	}
	return s, w.eachOf(headerFlag, own, add)
}

var windowsPath = regexp.MustCompile(`^(\\\\|[A-Za-z]:[/\\])`)

// placeFolder makes a shared folder's path absolute. A team's file may give it in
// the form of another system, which here would be a new folder in the workspace.
func (s *remoteSetup) placeFolder(w *workspace) error {
	path := s.cache.Folder
	foreign := windowsPath.MatchString(path)
	if runtime.GOOS == "windows" {
		foreign = strings.HasPrefix(path, "/") && !strings.HasPrefix(path, "//")
	}
	if !foreign {
		s.cache.Folder = w.flagPath("remote-cache", path)
		return nil
	}
	m := diag.Errorf("", "%s is a path of another system", path).WithFix("set remote_cache in abuild.local.toml to where this machine has that folder")
	err := w.wrong("remote-cache", m)
	if _, isSetting := w.applied["remote-cache"]; !isSetting {
		return err
	}
	s.cache, s.foreignFolder = server{}, diag.From(err)
	s.foreignFolder.Text += ", so no shared cache is used"
	return nil
}

func (s *remoteSetup) addLists(w *workspace, f *remoteFlags) error {
	err := w.eachOf("remote-default-exec-properties", f.properties, func(text, _ string) error {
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
	return w.eachOf("credential-helper", f.helpers, func(text, dir string) error {
		h, err := access.ParseHelper(text)
		if rest, ok := strings.CutPrefix(h.Program, "%workspace%"); ok {
			h.Program = filepath.Join(w.root, rest)
		} else if strings.ContainsAny(h.Program, `/\`) {
			h.Program = access.Resolve(dir, h.Program)
		}
		s.helpers = append(s.helpers, h)
		return err
	})
}
