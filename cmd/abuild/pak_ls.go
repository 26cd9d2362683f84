package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/internal/pakfile"
	"github.com/abuild/abuild/pak"
)

func (a *app) pakLsVerb() *cobra.Command {
	var patches []string
	verb := &cobra.Command{
		Use:     "ls PAK",
		Short:   "List a pak's entries",
		Example: "  abuild pak ls abuild-out/android/levels/forest.pak",
		Args:    withUsage(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			return pakfile.With(args[0], patches, func(r pakfile.File) error {
				o, err := r.Options()
				if err != nil {
					return err
				}
				info, err := r.Info()
				if err != nil {
					return err
				}
				entries, err := r.Entries()
				if err != nil {
					return err
				}
				if a.JSON {
					return printPakJSON(r, listPak(o, info), entries)
				}
				return printPakTable(r, listPak(o, info), entries)
			})
		},
	}
	return withPatchFlag(verb, &patches, "PAK")
}

// pakListing is the fields that come before the entries.
type pakListing struct {
	OK         bool         `json:"ok"`
	Version    int          `json:"version"`
	Platform   string       `json:"platform"`
	Alignment  int          `json:"alignment"`
	PageSize   int          `json:"page_size"`
	Endian     string       `json:"endian"`
	StripNames bool         `json:"strip_names"`
	Bases      []string     `json:"bases"`
	Checksum   string       `json:"checksum"`
	PublicKey  string       `json:"public_key,omitempty"`
	Patch      *listedPatch `json:"patch,omitempty"`
}

type listedPatch struct {
	Old     string   `json:"old"`
	New     string   `json:"new"`
	Deleted []string `json:"deleted"`
}

type listedEntry struct {
	Name           string   `json:"name"`
	ID             string   `json:"id"`
	GUID           string   `json:"guid"`
	Type           string   `json:"type"`
	File           string   `json:"file,omitempty"`
	Offset         int64    `json:"offset"`
	Size           int64    `json:"size"`
	StoredSize     int64    `json:"stored_size"`
	Compression    string   `json:"compression"`
	Checksum       string   `json:"checksum"`
	References     []string `json:"references"`
	ReferenceModes []string `json:"reference_modes"`
}

func listPak(o pak.Options, info pak.Info) pakListing {
	l := pakListing{
		OK: true, Version: pak.Version, Platform: o.Platform, Alignment: o.Alignment, PageSize: o.PageSize,
		Endian: "little", StripNames: o.StripNames, Bases: list(o.Bases),
		Checksum: hex.EncodeToString(info.Checksum[:]), PublicKey: hex.EncodeToString(info.Key),
	}
	if o.BigEndian {
		l.Endian = "big"
	}
	if p := info.Patch; p != nil {
		l.Patch = &listedPatch{hex.EncodeToString(p.Old[:]), hex.EncodeToString(p.New[:]), []string{}}
		for _, id := range p.Deleted {
			l.Patch.Deleted = append(l.Patch.Deleted, id.String())
		}
	}
	return l
}

// printPakJSON encodes an entry at a time: a million at once take gigabytes.
func printPakJSON(r pakfile.File, l pakListing, entries []pak.Entry) error {
	var piece bytes.Buffer
	encoder := json.NewEncoder(&piece)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(l); err != nil {
		return err
	}
	w := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(w, "%s,\n  \"entries\": [", bytes.TrimSuffix(piece.Bytes(), []byte("\n}\n")))
	encoder.SetIndent("    ", "  ")
	separator := ""
	for _, e := range entries {
		piece.Reset()
		if err := encoder.Encode(listEntry(e, r.FileOf(e))); err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\n    %s", separator, bytes.TrimSpace(piece.Bytes()))
		separator = ","
	}
	fmt.Fprint(w, "\n  ],\n  \"errors\": []\n}\n")
	return w.Flush()
}

func listEntry(e pak.Entry, file string) listedEntry {
	references, modes := make([]string, len(e.References)), make([]string, len(e.References))
	for k, ref := range e.References {
		references[k], modes[k] = ref.String(), ref.Mode.String()
	}
	return listedEntry{
		Name: e.Name, ID: e.ID.String(), GUID: e.GUID.String(), Type: e.Type, File: file,
		Offset: e.Offset, Size: e.Size, StoredSize: e.StoredSize, Compression: e.Compression.String(),
		Checksum: hex.EncodeToString(e.Checksum[:]), References: references, ReferenceModes: modes,
	}
}

func printPakTable(r pakfile.File, l pakListing, entries []pak.Entry) error {
	const widestType = 24
	typeWidth := len("TYPE")
	for _, e := range entries {
		typeWidth = max(typeWidth, min(len(e.Type), widestType))
	}
	w := bufio.NewWriter(os.Stdout)
	line := func(kind string, size, stored any, compression, name string) {
		fmt.Fprintf(w, "%-*s  %11v  %11v  %-4s  %s\n", typeWidth, kind, size, stored, compression, name)
	}
	line("TYPE", "SIZE", "STORED", "AS", "NAME")
	type span struct {
		file         string
		offset, size int64
	}
	counted := map[span]bool{}
	var size, stored int64
	for _, e := range entries {
		line(pakfile.Printable(e.Type), e.Size, e.StoredSize, e.Compression.String(), pakfile.Printable(e.String()))
		size += e.Size
		if s := (span{r.FileOf(e), e.Offset, e.StoredSize}); !counted[s] {
			counted[s] = true
			stored += e.StoredSize
		}
	}
	fmt.Fprintf(w, "%s for %s (%s-endian): %d bytes, stored in %d\n",
		entryCount(len(entries)), pakfile.Printable(l.Platform), l.Endian, size, stored)
	for _, base := range l.Bases {
		fmt.Fprintf(w, "base: %s\n", pakfile.Printable(base))
	}
	if l.Patch != nil {
		fmt.Fprintf(w, "patch: from %s to %s\n", l.Patch.Old, l.Patch.New)
		for _, id := range l.Patch.Deleted {
			fmt.Fprintf(w, "deleted: %s\n", id)
		}
	}
	if l.PublicKey != "" {
		fmt.Fprintf(w, "signed: %s\n", l.PublicKey)
	}
	return w.Flush()
}

func entryCount(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}
