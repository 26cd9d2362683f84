package main

import (
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote/access"
	"github.com/abuild/abuild/internal/settings"
)

// remoteFlags have Bazel's names where it has one. Any that may hold a secret is plain
// text, and is read later: the flag parser quotes a value that it refuses.
type remoteFlags struct {
	noFarm                        bool // is no flag: the executor is then a cache at most
	offline                       bool
	cache, executor, instance     string
	upload, acceptCached          bool
	shareWeak                     bool
	binary                        string
	jobs                          int
	timeout, helperTimeout        timeFlag
	tls                           access.TLSFiles
	headers, properties, helpers  []string
	cacheHeaders, executorHeaders []string
}

func (f *remoteFlags) define(set *pflag.FlagSet) {
	set.BoolVar(&f.offline, "offline", false, "use no shared cache and no farm, whatever the settings say")
	set.StringVar(&f.cache, "remote-cache", "", "share results through a folder, or an http(s):// or grpc(s):// `URL`")
	set.StringVar(&f.executor, "remote-executor", "", "run actions on the farm at this grpc(s):// `URL`")
	set.StringVar(&f.instance, "remote-instance-name", "", "the `NAME` of the instance on a gRPC server")
	set.BoolVar(&f.upload, "remote-upload-local-results", true, "write to the shared cache; =false only reads it")
	set.BoolVar(&f.acceptCached, "remote-accept-cached", true, "read the shared cache; =false only writes it")
	set.BoolVar(&f.shareWeak, "share-weak", false, "also upload what commands made outside the strict sandbox")
	set.StringVar(&f.binary, "remote-binary", "", "the abuild `FILE` that cooks on the farm (default: this one)")
	set.IntVar(&f.jobs, "remote-jobs", 0, "run `N` actions at once on the farm (default 64)")
	set.StringArrayVar(&f.properties, "remote-default-exec-properties", nil, "ask the farm for workers with this `NAME=VALUE`; may be repeated")
	set.Var(&f.timeout, "remote-timeout", "give up a call to a server that is silent for this long (default 4s)")
	set.StringArrayVar(&f.headers, "remote-header", nil, "send `NAME=VALUE`, which may hold ${VARIABLE} or ${file:PATH}; may be repeated")
	set.StringArrayVar(&f.cacheHeaders, "remote-cache-header", nil, "send `NAME=VALUE` to the cache alone")
	set.StringArrayVar(&f.executorHeaders, "remote-exec-header", nil, "send `NAME=VALUE` to the farm alone")
	set.StringArrayVar(&f.helpers, "credential-helper", nil, "get headers from `[HOST=]PROGRAM`, by Bazel's protocol; may be repeated")
	set.Var(&f.helperTimeout, "credential-helper-timeout", "stop a credential helper that runs for longer (default 10s)")
	set.StringVar(&f.tls.CA, "tls-certificate", "", "trust the authorities in this PEM `FILE`, and not the system's")
	set.StringVar(&f.tls.Certificate, "tls-client-certificate", "", "show servers the certificate in this PEM `FILE`")
	set.StringVar(&f.tls.Key, "tls-client-key", "", "the PEM `FILE` with that certificate's key")
}

// withShortHelp keeps those flags from swamping the help of each other verb.
func withShortHelp(root *cobra.Command) {
	help := root.HelpFunc()
	root.SetHelpFunc(func(verb *cobra.Command, args []string) {
		var all pflag.FlagSet
		new(remoteFlags).define(&all)
		all.VisitAll(func(f *pflag.Flag) {
			root.PersistentFlags().Lookup(f.Name).Hidden = verb != root && verb.Name() != "build" &&
				!slices.Contains([]string{"offline", "remote-cache", "remote-executor"}, f.Name)
		})
		help(verb, args)
	})
}

// eachOf gives the values of a flag that may be repeated, each with the folder that its
// paths start from: the team's, one person's, and those typed. An empty one drops all before it.
func (w *workspace) eachOf(flag string, typed []string, use func(text, dir string) error) error {
	values := slices.Clone(w.settings.Lists[flag])
	for _, text := range typed {
		values = append(values, settings.Value{Text: text})
	}
	for i, value := range slices.Backward(values) {
		if value.Text == "" {
			values = values[i+1:]
			break
		}
	}
	for _, value := range values {
		if err := use(value.Text, w.startOf(value)); err != nil {
			return wrongValue(flag, value, err)
		}
	}
	return nil
}

// flagPath returns a flag's path as an absolute one, or "" if it has none.
func (w *workspace) flagPath(flag, path string) string {
	if path == "" {
		return ""
	}
	return access.Resolve(w.startOf(w.applied[flag]), path)
}

func (w *workspace) startOf(value settings.Value) string {
	if value.File != "" {
		return w.root
	}
	dir, _ := os.Getwd()
	return dir
}

// wrong names the flag, or the setting, that gave a value which cannot be used.
func (w *workspace) wrong(flag string, err error) error {
	return wrongValue(flag, w.applied[flag], err)
}

func wrongValue(flag string, value settings.Value, err error) error {
	m := diag.From(err)
	if m.File != "" {
		m.Text = m.File + ": " + m.Text
	}
	if m.File, m.Line = value.File, value.Line; value.File == "" {
		m.Text = "--" + flag + ": " + m.Text
		return wrongCall{m}
	}
	m.Text = strings.ReplaceAll(flag, "-", "_") + ": " + m.Text
	return m
}
