//go:build linux

package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/abuild/abuild/bench/internal/harness"
	"github.com/abuild/abuild/internal/testenv"
	"github.com/abuild/abuild/internal/testenv/proxy"
	"github.com/abuild/abuild/internal/testenv/reapitest"
)

type server struct{ name, scheme, addr string }

func (s *server) url() string { return s.scheme + "://" + s.addr }

// servers returns those that were asked for.
func (b *bench) servers() (all []*server) {
	for _, name := range []string{"nginx", "fake", "reference"} {
		if b.wanted.MatchString(name) {
			all = append(all, b.server(name))
		}
	}
	return all
}

func (b *bench) server(name string) *server {
	if s := b.started[name]; s != nil {
		return s
	}
	s := &server{name: name, scheme: "grpc"}
	switch name {
	case "nginx":
		s.scheme, s.addr = "http", testenv.StartNginx(b, testenv.NginxOptions{}).Addr
	case "fake":
		s.addr = reapitest.NewFake(b).Addr
	default:
		harness.Check(os.Setenv("REAPI_SERVER_JVM_FLAGS", "")) // those of tests trade speed for a quick start
		s.addr = reapitest.Reference(b).Addr
	}
	b.started[name] = s
	return s
}

// behind puts a proxy before a server, and returns its URL.
func (b *bench) behind(s *server, roundTrip time.Duration) (*proxy.Proxy, string) {
	p := harness.Must(proxy.Start(s.addr, proxy.Fault{RoundTrip: roundTrip}))
	b.Cleanup(p.Close)
	return p, s.scheme + "://" + p.Addr()
}

// project is a workspace and a local cache.
type project struct {
	*bench
	root, label, cache string
}

func (b *bench) project(label string, write func(root string)) *project {
	p := &project{bench: b, root: b.TempDir(), label: label}
	write(p.root)
	return p
}

// fresh makes it a new checkout on a new machine. The old cache is deleted only at the
// end, since ext4 is slow to make files where many have just gone.
func (p *project) fresh() *project {
	p.cache = p.TempDir()
	harness.Check(os.RemoveAll(filepath.Join(p.root, "abuild-out")))
	harness.SettleDisk()
	return p
}

// checkout is a copy of the sources that shares the local cache.
func (p *project) checkout() *project {
	harness.Check(os.RemoveAll(filepath.Join(p.root, "abuild-out")))
	other := p.project(p.label, func(root string) { harness.Check(os.CopyFS(root, os.DirFS(p.root))) })
	other.cache = p.cache
	harness.SettleDisk()
	return other
}

// built is what a build took, and what it did not fetch.
type built struct {
	harness.Cost
	runs, paks int
}

// build stops at a warning, since a build that gave up on its server measures nothing.
func (p *project) build(flags ...string) built {
	args := []string{"-C", p.root, p.label, "--platform=linux", "--json", "--share-weak", "--cache-dir", p.cache}
	c := built{Cost: harness.Run(exec.Command(abuild.Path, append(args, flags...)...))}
	var result struct {
		Ran      []struct{ Kind string }
		Warnings []struct{ File, Message string }
	}
	harness.Check(json.Unmarshal(c.Output, &result))
	for _, w := range result.Warnings {
		if w.File == "" {
			p.Fatalf("%v: %s", flags, w.Message)
		}
	}
	for _, step := range result.Ran {
		if step.Kind == "Pak" {
			c.paks++
		} else {
			c.runs++
		}
	}
	return c
}

// fetch is a build that must cook nothing.
func (p *project) fetch(flags ...string) harness.Cost {
	c := p.build(flags...)
	if c.runs+c.paks > 0 {
		p.Fatalf("%v: %d actions ran, and none should have", flags, c.runs+c.paks)
	}
	return c.Cost
}
