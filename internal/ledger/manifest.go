package ledger

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://slsa.dev/provenance/v1"
	// These two are names, which SLSA wants as URIs. docs/reproducible.md defines them.
	builderID = "https://github.com/abuild/abuild"
	buildType = builderID + "/buildtypes/v1"

	// toolPrefix keeps the names of tools' files apart from those of sources.
	toolPrefix = "tool:"
)

// Manifest is what went into a release.
type Manifest struct {
	Ledger
	Request Request
	Builder Builder
}

// Request is what the build was asked for.
type Request struct {
	Labels    []string `json:"labels"`
	Platforms []string `json:"platforms"`
	Config    string   `json:"config"`
	// Folder is the one that relative labels start from.
	Folder string `json:"folder"`
}

// Builder is the abuild that built it.
type Builder struct {
	Version, Go string
	Cookers     string // their identity, which is the same on every system
	SHA256      [32]byte
}

// statement is an in-toto Statement v1 whose predicate is SLSA provenance v1. It has
// none of the optional times and IDs, so that equal builds give equal bytes.
type statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     struct {
		BuildDefinition struct {
			BuildType            string            `json:"buildType"`
			ExternalParameters   json.RawMessage   `json:"externalParameters"`
			InternalParameters   map[string]string `json:"internalParameters"`
			ResolvedDependencies []resource        `json:"resolvedDependencies"`
		} `json:"buildDefinition"`
		RunDetails struct {
			Builder struct {
				ID           string            `json:"id"`
				Version      map[string]string `json:"version"`
				Dependencies []resource        `json:"builderDependencies"`
			} `json:"builder"`
		} `json:"runDetails"`
	} `json:"predicate"`
}

type resource struct {
	Name   string `json:"name"`
	URI    string `json:"uri,omitempty"`
	Digest struct {
		SHA256 string `json:"sha256"`
	} `json:"digest"`
	Annotations struct {
		Kind     string `json:"kind,omitempty"`
		Label    string `json:"label,omitempty"`
		Platform string `json:"platform,omitempty"`
		Size     int64  `json:"size,omitempty"`
	} `json:"annotations,omitzero"`
}

func resourceOf(f File, kind string) resource {
	r := resource{Name: f.Name}
	r.Digest.SHA256, r.Annotations.Kind = hex.EncodeToString(f.SHA256[:]), kind
	return r
}

// sorted orders resources and drops repeats.
func sorted(all []resource) []resource {
	slices.SortFunc(all, func(x, y resource) int {
		return cmp.Or(strings.Compare(x.Annotations.Kind, y.Annotations.Kind), strings.Compare(x.Name, y.Name),
			strings.Compare(x.Digest.SHA256, y.Digest.SHA256), strings.Compare(x.URI, y.URI), strings.Compare(x.Annotations.Label, y.Annotations.Label))
	})
	return slices.CompactFunc(all, func(x, y resource) bool {
		return x.Name == y.Name && x.Digest == y.Digest && x.Annotations.Kind == y.Annotations.Kind
	})
}

// Encode returns the statement. It gives the path of each tool's file that has one,
// so the caller clears those that are private.
func (m *Manifest) Encode() ([]byte, error) {
	s := statement{Type: statementType, PredicateType: predicateType}
	for _, o := range m.Outputs {
		r := resourceOf(o.File, "")
		r.Annotations.Label, r.Annotations.Platform, r.Annotations.Size = o.Label, o.Platform, o.Size
		s.Subject = append(s.Subject, r)
	}
	s.Subject = sorted(s.Subject)

	var needs []resource
	for _, f := range m.Sources {
		needs = append(needs, resourceOf(f, "source"))
	}
	for _, f := range m.Tools {
		r := resourceOf(f.File, "tool")
		if r.Name = toolPrefix + r.Name; f.Path != "" {
			r.URI = (&url.URL{Scheme: "file", Path: f.Path}).String()
		}
		needs = append(needs, r)
	}
	parameters, err := json.Marshal(m.Request)
	if err != nil {
		return nil, err
	}
	d := &s.Predicate.BuildDefinition
	d.BuildType, d.ExternalParameters, d.ResolvedDependencies = buildType, parameters, sorted(needs)
	d.InternalParameters = map[string]string{"sandbox": "strict"}

	b := &s.Predicate.RunDetails.Builder
	b.ID, b.Dependencies = builderID, []resource{resourceOf(File{Name: "abuild", SHA256: m.Builder.SHA256}, "")}
	b.Version = map[string]string{"abuild": m.Builder.Version, "go": m.Builder.Go, "cookers": m.Builder.Cookers}

	var text bytes.Buffer
	e := json.NewEncoder(&text)
	e.SetEscapeHTML(false)
	e.SetIndent("", "  ")
	err = e.Encode(s)
	return text.Bytes(), err
}
