package modeljob

import (
	"bytes"
	"encoding/json"
	"hash/fnv"
	"strings"
)

// Extras returns a source's extras with sorted keys and no spaces, so that how the
// file was laid out changes no byte. Numbers keep their digits. It returns "" where
// there is nothing to keep.
func Extras(raw json.RawMessage) string {
	d := json.NewDecoder(bytes.NewReader(raw))
	d.UseNumber()
	var value any
	if len(raw) == 0 || d.Decode(&value) != nil {
		return ""
	}
	var b strings.Builder
	e := json.NewEncoder(&b)
	e.SetEscapeHTML(false)
	if e.Encode(value) != nil || b.String() == "null\n" || b.String() == "{}\n" {
		return ""
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// NodeID returns the id of a node whose name is distinct in its file.
func NodeID(name string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(name))
	return h.Sum64()
}
