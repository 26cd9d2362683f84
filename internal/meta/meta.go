// Package meta reads and edits the .meta files that pin GUIDs, which are Unity's.
//
// Only the guid line is ours. The rest belongs to whoever wrote it, so a file is
// never parsed as YAML and written back: Pin changes the bytes of the GUID alone.
// A GUID is 32 lower-case hex digits throughout.
package meta

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/abuild/abuild/internal/diag"
)

// Suffix follows the name of a file or folder in that of its .meta file.
const Suffix = ".meta"

// Unity starts a .meta file with this, and makes another for one that lacks it.
const versionLine = "fileFormatVersion: 2"

// ParseGUID reads 32 hex digits of either case, with any dashes and braces.
func ParseGUID(text string) (guid string, ok bool) {
	raw, err := hex.DecodeString(strings.ReplaceAll(strings.Trim(text, "{}"), "-", ""))
	return hex.EncodeToString(raw), err == nil && len(raw) == 16
}

// Read returns the GUID that a .meta file pins, or "" if it pins none. The name is for errors.
func Read(name string, data []byte) (guid string, err error) {
	for _, f := range scan(data).fields("guid") {
		found, ok := ParseGUID(f.value)
		m := &diag.Message{File: name, Line: f.line}
		switch {
		case !ok:
			m.Text, m.Fix = "the guid is not 32 hex digits", "restore the line, or remove it to derive the GUID from the name"
		case guid != "" && guid != found:
			m.Text, m.Fix = "this is a second guid, as after a merge", "keep one"
		default:
			guid = found
			continue
		}
		return "", diag.List{m}
	}
	return guid, nil
}

// Pin returns the bytes of a .meta file that pins guid and has all else of old, in
// old's encoding and line ends. old is nil where there is no file, and is not changed.
func Pin(old []byte, guid string, folder bool) []byte {
	t := scan(old)
	if fields := t.fields("guid"); len(fields) > 0 {
		for _, f := range slices.Backward(fields) {
			if found, _ := ParseGUID(f.value); found != guid {
				old = t.replace(old, f.start, f.start+len(f.value), guid)
			}
		}
		return old
	}
	end := cmp.Or(t.lineEnd(), "\n")
	if fields := t.fields("fileFormatVersion"); len(fields) > 0 {
		return t.replace(old, fields[0].end, fields[0].end, end+"guid: "+guid)
	}
	lines := []string{versionLine, "guid: " + guid}
	if folder && len(bytes.TrimSpace(t.ascii)) == 0 {
		lines = append(lines, "folderAsset: yes", "DefaultImporter:", "  externalObjects: {}", "  userData: ", "  assetBundleName: ", "  assetBundleVariant: ")
	}
	at := t.afterDirectives()
	return t.replace(old, at, at, strings.Join(lines, end)+end)
}
