package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/remote/folder"
	"github.com/abuild/abuild/internal/settings"
	"github.com/abuild/abuild/internal/units"
)

// ageFlag needs a unit: one who types 30 means days, and 30 seconds would empty the cache.
type ageFlag time.Duration

func (*ageFlag) Type() string   { return "AGE" }
func (*ageFlag) String() string { return "" }

func (a *ageFlag) Set(text string) error {
	age, err := time.ParseDuration(text)
	if days, notDays := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); notDays == nil && strings.HasSuffix(text, "d") {
		age, err = time.Duration(days)*24*time.Hour, nil
	}
	if *a = ageFlag(age); err != nil || age <= 0 {
		return fmt.Errorf(`%q is not an age such as "30d" or "12h"`, text)
	}
	return nil
}

// trimSharedFolder needs no workspace, so that a file server can run it each night.
func (a *app) trimSharedFolder(verb *cobra.Command, age ageFlag) (err error) {
	w := &workspace{settings: &settings.Settings{}}
	if inWorkspace() {
		if w, err = a.openWorkspace(verb); err != nil {
			return err
		}
	}
	setup, err := a.remote.setup(w)
	if err != nil {
		return err
	} else if setup == nil || setup.cache.Folder == "" {
		return wrongCall{diag.Errorf("", "there is no shared folder to trim").WithFix("give --remote-cache a folder; a server frees its own space")}
	}
	dir := setup.cache.Folder
	trimmed, err := folder.Trim(verb.Context(), dir, time.Duration(age))
	if err != nil {
		return err
	} else if a.json {
		return printJSON(map[string]any{"ok": true, "cache": dir, "freed": trimmed.Bytes, "size": trimmed.KeptBytes})
	}
	return printText(fmt.Sprintf("Freed %s; %s holds %s\n", units.Size(trimmed.Bytes), dir, units.Size(trimmed.KeptBytes)))
}
