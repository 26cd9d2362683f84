package ledger

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/textfile"
)

const (
	// MaxManifest bounds a manifest's bytes. That is some 900,000 files.
	MaxManifest = 256 << 20
	// minValue is under the bytes for each comma in the densest real manifest.
	minValue = 16
)

// Decode reads a statement, bare or in a DSSE envelope, whose signatures it leaves
// to others. The text is untrusted: its names are only ever compared and shown,
// and the request's folder is known to lie in the workspace. Errors have no file.
func Decode(text []byte) (*Manifest, error) {
	text, err := unwrap(textfile.Decode(text))
	if err != nil {
		return nil, err
	}
	// A list of empty entries would take far more memory than it does text.
	if bytes.Count(text, []byte(",")) > 4096+len(text)/minValue {
		return nil, errors.New("it has far more values than a manifest of its size")
	}
	var s statement
	if err := json.Unmarshal(text, &s); err != nil {
		return nil, malformed(text, err)
	}
	d, b := &s.Predicate.BuildDefinition, &s.Predicate.RunDetails.Builder
	for _, field := range [][3]string{{"_type", s.Type, statementType}, {"predicateType", s.PredicateType, predicateType}, {"buildType", d.BuildType, buildType}} {
		if field[1] != field[2] {
			return nil, fmt.Errorf("its %s is %.100q, and abuild reads %q", field[0], field[1], field[2])
		}
	}
	m := &Manifest{Builder: Builder{Version: b.Version["abuild"], Go: b.Version["go"], Cookers: b.Version["cookers"]}}
	if m.Request, err = decodeRequest(d.ExternalParameters); err != nil {
		return nil, err
	}
	if len(s.Subject) == 0 {
		return nil, errors.New("it has no subject")
	}
	file := func(r resource) File {
		f := File{Name: r.Name, Size: r.Annotations.Size}
		sum, notHex := hex.DecodeString(r.Digest.SHA256)
		if copy(f.SHA256[:], sum); err == nil && (notHex != nil || len(sum) != len(f.SHA256)) {
			err = fmt.Errorf("the sha256 of %.200q is not 64 hex digits", r.Name)
		}
		return f
	}
	for _, r := range s.Subject {
		m.Outputs = append(m.Outputs, Output{file(r), r.Annotations.Label, r.Annotations.Platform})
	}
	for _, r := range d.ResolvedDependencies {
		if r.Annotations.Kind == "tool" {
			r.Name = strings.TrimPrefix(r.Name, toolPrefix)
			m.Tools = append(m.Tools, ToolFile{File: file(r)})
		} else {
			m.Sources = append(m.Sources, file(r))
		}
	}
	for _, r := range b.Dependencies {
		if r.Name == "abuild" {
			m.Builder.SHA256 = file(r).SHA256
		}
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// unwrap returns the payload of an envelope, and any other text as it is.
func unwrap(text []byte) ([]byte, error) {
	var envelope struct {
		Payload string `json:"payload"`
	}
	if err := json.Unmarshal(text, &envelope); err != nil {
		return nil, malformed(text, err)
	} else if envelope.Payload == "" {
		return text, nil
	}
	payload, err := base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "").Replace(envelope.Payload))
	if err != nil {
		return nil, errors.New("its payload is not Base64")
	}
	return payload, nil
}

// decodeRequest refuses a parameter that it does not know, since it could not build with it.
func decodeRequest(parameters []byte) (r Request, err error) {
	d := json.NewDecoder(bytes.NewReader(parameters))
	d.DisallowUnknownFields()
	switch err := d.Decode(&r); {
	case err != nil && len(parameters) > 0:
		return r, fmt.Errorf("its externalParameters cannot be read: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case len(r.Labels) == 0 || len(r.Platforms) == 0:
		return r, errors.New("its externalParameters lack labels or platforms")
	case r.Folder != "" && (!fs.ValidPath(r.Folder) || r.Folder == "." || strings.ContainsAny(r.Folder, "\\:\x00")):
		return r, fmt.Errorf("its folder %.200q is not one of a workspace", r.Folder)
	}
	return r, nil
}

func malformed(text []byte, err error) error {
	m, offset := diag.Errorf("", "it is not JSON: %v", err), int64(0)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = e.Offset
	} else if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		m.Text, offset = fmt.Sprintf("%.200s cannot be a JSON %.50s", cmp.Or(e.Field, "it"), e.Value), e.Offset
	}
	m.Line = 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
	return m
}
