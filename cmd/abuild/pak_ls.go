package main

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/abuild/abuild/pak"
)

func (a *app) pakLsVerb() *cobra.Command {
	return &cobra.Command{
		Use:   "ls PAK",
		Short: "List a pak's entries",
		Args:  withUsage(cobra.ExactArgs(1)),
		RunE: func(_ *cobra.Command, args []string) error {
			return withPak(args[0], func(r *pak.Reader) error {
				o, err := r.Options()
				if err != nil {
					return err
				}
				entries, err := r.Entries()
				if err != nil {
					return err
				}
				if a.json {
					return printPakJSON(o, entries)
				}
				return printPakTable(o, entries)
			})
		},
	}
}

// pakListing is the fields that come before the entries.
type pakListing struct {
	Version    int      `json:"version"`
	Platform   string   `json:"platform"`
	Alignment  int      `json:"alignment"`
	PageSize   int      `json:"page_size"`
	Endian     string   `json:"endian"`
	StripNames bool     `json:"strip_names"`
	Bases      []string `json:"bases"`
}

type listedEntry struct {
	Name           string   `json:"name"`
	ID             string   `json:"id"`
	GUID           string   `json:"guid"`
	Type           string   `json:"type"`
	Offset         int64    `json:"offset"`
	Size           int64    `json:"size"`
	StoredSize     int64    `json:"stored_size"`
	Compression    string   `json:"compression"`
	Checksum       string   `json:"checksum"`
	References     []string `json:"references"`
	ReferenceModes []string `json:"reference_modes"`
}

func pakEndian(o pak.Options) string {
	if o.BigEndian {
		return "big"
	}
	return "little"
}

// printPakJSON encodes an entry at a time: a million at once take gigabytes.
func printPakJSON(o pak.Options, entries []pak.Entry) error {
	var piece bytes.Buffer
	encoder := json.NewEncoder(&piece)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(pakListing{
		Version: pak.Version, Platform: o.Platform, Alignment: o.Alignment, PageSize: o.PageSize,
		Endian: pakEndian(o), StripNames: o.StripNames, Bases: append([]string{}, o.Bases...),
	})
	if err != nil {
		return err
	}
	w := bufio.NewWriter(os.Stdout)
	fmt.Fprintf(w, "%s,\n  \"entries\": [", bytes.TrimSuffix(piece.Bytes(), []byte("\n}\n")))
	encoder.SetIndent("    ", "  ")
	separator := ""
	for _, e := range entries {
		piece.Reset()
		if err := encoder.Encode(listEntry(e)); err != nil {
			return err
		}
		fmt.Fprintf(w, "%s\n    %s", separator, bytes.TrimSpace(piece.Bytes()))
		separator = ","
	}
	fmt.Fprint(w, "\n  ]\n}\n")
	return w.Flush()
}

func listEntry(e pak.Entry) listedEntry {
	references, modes := make([]string, len(e.References)), make([]string, len(e.References))
	for k, ref := range e.References {
		references[k], modes[k] = ref.String(), ref.Mode.String()
	}
	return listedEntry{
		Name: e.Name, ID: e.ID.String(), GUID: e.GUID.String(), Type: e.Type,
		Offset: e.Offset, Size: e.Size, StoredSize: e.StoredSize, Compression: e.Compression.String(),
		Checksum: hex.EncodeToString(e.Checksum[:]), References: references, ReferenceModes: modes,
	}
}

func printPakTable(o pak.Options, entries []pak.Entry) error {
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
	type span struct{ offset, size int64 }
	counted := map[span]bool{}
	var size, stored int64
	for _, e := range entries {
		line(printable(e.Type), e.Size, e.StoredSize, e.Compression.String(), printable(e.String()))
		size += e.Size
		if s := (span{e.Offset, e.StoredSize}); !counted[s] {
			counted[s] = true
			stored += e.StoredSize
		}
	}
	fmt.Fprintf(w, "%s for %s (%s-endian): %d bytes, stored in %d\n",
		entryCount(len(entries)), printable(o.Platform), pakEndian(o), size, stored)
	for _, base := range o.Bases {
		fmt.Fprintf(w, "base: %s\n", printable(base))
	}
	return w.Flush()
}

func entryCount(n int) string {
	if n == 1 {
		return "1 entry"
	}
	return fmt.Sprintf("%d entries", n)
}
