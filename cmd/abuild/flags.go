package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/abuild/abuild/cmd/abuild/internal/servers"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/units"
	"github.com/abuild/abuild/sandbox"
)

// define adds the flags that every verb takes.
func (a *app) define(set *pflag.FlagSet) {
	f := &a.Flags
	set.StringVarP(&a.dir, "directory", "C", "", "run in `DIR`")
	set.BoolVar(&f.JSON, "json", false, "print the result as JSON")
	set.IntVarP(&f.Jobs, "jobs", "j", 0, "run `N` jobs at once (default: one to a core)")
	set.BoolVarP(&f.KeepGoing, "keep-going", "k", false, "after an error, build all that still can be")
	set.StringSliceVar(&f.Platforms, "platform", nil, "build for `P[,P...]`: stock names or labels (default: this machine's)")
	set.StringVar(&f.Config, "config", "", "use the config `NAME` of abuild.toml")
	set.StringVar(&f.CacheDir, "cache-dir", "", "keep the cache in `DIR` (default: $ABUILD_CACHE_DIR, or the user's cache folder)")
	set.Var((*sizeFlag)(&f.CacheSize), "cache-size", "evict what was used least recently past this (default 50 GiB)")
	set.Var((*sizeFlag)(&f.Memory), "memory", "hold the cooks that run at once to this (default: half of the machine's)")
	set.Var((*timeFlag)(&f.Timeout), "timeout", "stop an action that runs for longer (default 1h)")
	set.StringVar(&f.Trace, "trace", "", "write a timeline of the build to `FILE`, for Perfetto")
	set.Var((*sandboxFlag)(&f.Sandbox), "sandbox", "what commands can see")
	defineRemote(set, &f.Remote)
}

type sizeFlag int64

func (*sizeFlag) Type() string     { return "SIZE" }
func (s *sizeFlag) String() string { return fmt.Sprint(int64(*s)) }

func (s *sizeFlag) Set(text string) error {
	size, err := units.ParseSize(text)
	*s = sizeFlag(max(size, 1))
	return err
}

type timeFlag time.Duration

func (*timeFlag) Type() string     { return "TIME" }
func (t *timeFlag) String() string { return fmt.Sprint(int64(*t)) }

func (t *timeFlag) Set(text string) error {
	d, err := time.ParseDuration(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		d, err = time.ParseDuration(text + "s")
	}
	if *t = timeFlag(d); err != nil || d <= 0 {
		return fmt.Errorf(`%q is not a time such as "90s" or "2h"`, text)
	}
	return nil
}

type sandboxFlag sandbox.Mode

var sandboxModes = map[string]sandbox.Mode{"default": sandbox.Default, "strict": sandbox.Strict, "off": sandbox.Off}

func (*sandboxFlag) Type() string   { return "default|strict|off" }
func (*sandboxFlag) String() string { return "" }

func (s *sandboxFlag) Set(text string) error {
	mode, ok := sandboxModes[text]
	if *s = sandboxFlag(mode); !ok {
		return diag.Errorf("", "want default, strict or off").Suggest(text, slices.Collect(maps.Keys(sandboxModes)))
	}
	return nil
}

// defineRemote gives flags Bazel's names where it has one.
func defineRemote(set *pflag.FlagSet, f *servers.Flags) {
	set.BoolVar(&f.Offline, "offline", false, "use no shared cache and no farm, whatever the settings say")
	set.StringVar(&f.Cache, "remote-cache", "", "share results through a folder, or an http(s):// or grpc(s):// `URL`")
	set.StringVar(&f.Executor, "remote-executor", "", "run actions on the farm at this grpc(s):// `URL`")
	set.StringVar(&f.Instance, "remote-instance-name", "", "the `NAME` of the instance on a gRPC server")
	set.BoolVar(&f.Upload, "remote-upload-local-results", true, "write to the shared cache; =false only reads it")
	set.BoolVar(&f.AcceptCached, "remote-accept-cached", true, "read the shared cache; =false only writes it")
	set.BoolVar(&f.ShareWeak, "share-weak", false, "also upload what commands made outside the strict sandbox")
	set.StringVar(&f.Binary, "remote-binary", "", "the abuild `FILE` that cooks on the farm (default: this one)")
	set.IntVar(&f.Jobs, "remote-jobs", 0, "run `N` actions at once on the farm (default 64)")
	set.StringArrayVar(&f.Properties, "remote-default-exec-properties", nil, "ask the farm for workers with this `NAME=VALUE`; may be repeated")
	set.Var((*timeFlag)(&f.Timeout), "remote-timeout", "give up a call to a server that is silent for this long (default 4s)")
	set.StringArrayVar(&f.Headers, "remote-header", nil, "send `NAME=VALUE`, which may hold ${VARIABLE} or ${file:PATH}; may be repeated")
	set.StringArrayVar(&f.CacheHeaders, "remote-cache-header", nil, "send `NAME=VALUE` to the cache alone")
	set.StringArrayVar(&f.ExecutorHeaders, "remote-exec-header", nil, "send `NAME=VALUE` to the farm alone")
	set.StringArrayVar(&f.Helpers, "credential-helper", nil, "get headers from `[HOST=]PROGRAM`, by Bazel's protocol; may be repeated")
	set.Var((*timeFlag)(&f.HelperTimeout), "credential-helper-timeout", "stop a credential helper that runs for longer (default 10s)")
	set.StringVar(&f.TLS.CA, "tls-certificate", "", "trust the authorities in this PEM `FILE`, and not the system's")
	set.StringVar(&f.TLS.Certificate, "tls-client-certificate", "", "show servers the certificate in this PEM `FILE`")
	set.StringVar(&f.TLS.Key, "tls-client-key", "", "the PEM `FILE` with that certificate's key")
}
