// Package servers opens the shared cache and the farm that the flags and settings name.
package servers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"

	"github.com/abuild/abuild/cmd/abuild/internal/console"
	"github.com/abuild/abuild/cmd/abuild/internal/workspace"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/doctor"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/remote/folder"
	"github.com/abuild/abuild/internal/remote/httpcache"
	"github.com/abuild/abuild/internal/remote/reapi"
)

const defaultRemoteJobs = 64

// Servers are the shared cache and the farm. They outlast a call of the engine, so that
// a watch keeps its connections, its tokens and what it knows of a server that is down.
type Servers struct {
	setup *setup
	Team  remote.Team
	// opened has those of earlier settings too, which a watch's previews may still hold.
	opened   []*remote.Guarded
	news     news
	reported Counts
}

// Connect opens those that the flags name, unless they are open. Nothing is sent until
// an action needs it.
func (s *Servers) Connect(w *workspace.Workspace, f *Flags) error {
	setup, err := f.setup(w)
	if err != nil || reflect.DeepEqual(setup, s.setup) {
		return err
	}
	var team remote.Team
	if setup != nil {
		if setup.foreignFolder != nil {
			s.news.add(setup.foreignFolder)
		}
		if team, err = s.open(w, setup); err != nil {
			return err
		}
	}
	s.setup, s.Team = setup, team
	return nil
}

// stallTimeouts is how many of --remote-timeout a farm may finish nothing for.
const stallTimeouts = 5

func (s *Servers) open(w *workspace.Workspace, setup *setup) (team remote.Team, err error) {
	if !setup.cache.isSet() {
		return team, nil
	}
	config, err := setup.accessConfig(w)
	if err != nil {
		return team, err
	}
	team = remote.Team{
		CacheID: setup.cache.String() + "\n" + setup.instance, UploadOnly: !setup.acceptCached, ShareWeak: setup.shareWeak,
		Binary: setup.binary, Jobs: cmp.Or(setup.jobs, defaultRemoteJobs), Properties: setup.properties, Warn: s.news.warn,
		Stall: stallTimeouts * setup.timeout,
	}
	if setup.executor.isSet() {
		if info, err := os.Stat(setup.binary); setup.binary != "" && (err != nil || !info.Mode().IsRegular()) {
			return team, w.Wrong("remote-binary", diag.Errorf(setup.binary, "no such file").WithFix("name an abuild of this version that the farm's workers can run"))
		}
		if team.Executor, err = s.guard(setup, config, setup.executor, true); err != nil {
			return team, w.Wrong("remote-executor", err)
		}
	}
	if reflect.DeepEqual(setup.cache, setup.executor) && setup.upload {
		team.Cache = team.Executor
	} else if team.Cache, err = s.guard(setup, config, setup.cache, false); err != nil {
		return team, w.Wrong("remote-cache", err)
	}
	return team, nil
}

func (s *setup) accessConfig(w *workspace.Workspace) (c access.Config, err error) {
	c = access.Config{Helpers: s.helpers, HelperTimeout: s.helperTimeout, Dir: s.root}
	// A team's file may name certificates that one who uses a folder does not have.
	if !strings.HasSuffix(s.cache.Scheme, "s") && !strings.HasSuffix(s.executor.Scheme, "s") {
		return c, nil
	}
	if c.TLS, err = access.LoadTLS(s.tls); err == nil {
		return c, nil
	}
	switch diag.From(err).File {
	case s.tls.CA:
		return c, w.Wrong("tls-certificate", err)
	case s.tls.Certificate:
		return c, w.Wrong("tls-client-certificate", err)
	}
	return c, w.Wrong("tls-client-key", err)
}

func (s *Servers) guard(setup *setup, config access.Config, at server, isFarm bool) (*remote.Guarded, error) {
	config.Headers = at.headers
	credentials := config.For(at.Address)
	s.news.hide(credentials)
	var transport remote.Cache
	var err error
	switch {
	case at.IsGRPC():
		transport, err = reapi.Open(at.URL(), setup.instance, credentials)
	case at.Folder != "" && setup.upload:
		transport, err = folder.Open(at.Folder)
	case at.Folder != "":
		transport, err = folder.OpenReadOnly(at.Folder)
	default:
		transport, err = httpcache.Open(at.URL(), credentials)
	}
	if err != nil {
		return nil, s.news.redacted(diag.From(err))
	}
	o := remote.Options{Name: fmt.Sprint("the shared cache at ", at), Warn: s.news.warn, Patience: setup.timeout, ReadOnly: !setup.upload}
	if isFarm {
		o.Name, o.ReadOnly = fmt.Sprint("the farm at ", at), false
	}
	guarded := remote.Guard(transport, o)
	s.opened = append(s.opened, guarded)
	return guarded, nil
}

// Close also shows the warnings that no verb has.
func (s *Servers) Close() {
	for _, guarded := range s.opened {
		_ = guarded.Close()
	}
	console.Warnings(s.TakeWarnings())
}

// Probe asks each server for a result that none has. A build goes on without a server,
// so one that fails is a warning, in the words that have already lost any secret.
func (s *Servers) Probe(ctx context.Context, c doctor.Check) {
	c.Add(doctor.Warning, s.TakeWarnings()...)
	try := func(name string, at server, guarded *remote.Guarded) {
		_, err := guarded.Result(ctx, remote.DigestOf([]byte("abuild doctor")))
		if warnings := s.TakeWarnings(); err == nil || errors.Is(err, remote.ErrMissing) {
			c.Say(doctor.OK, "%s at %s answers", name, at)
		} else if c.Add(doctor.Warning, warnings...); len(warnings) == 0 {
			c.Say(doctor.Warning, "%s at %s does not answer", name, at).Fix("check the address, or build with --offline")
		}
	}
	if s.Team.Executor != nil {
		try("the farm", s.setup.executor, s.Team.Executor)
	}
	if s.Team.Cache != nil && s.Team.Cache != s.Team.Executor {
		try("the shared cache", s.setup.cache, s.Team.Cache)
	}
}
