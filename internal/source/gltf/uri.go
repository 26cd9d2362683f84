package gltf

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
)

// A colon alone makes no scheme here, since "a:b.png" is a file's name.
var (
	remote   = lazy.Regexp(`^[A-Za-z][A-Za-z0-9+.-]+://`)
	absolute = lazy.Regexp(`^(/|[A-Za-z]:/|(?i:file):/)`)
)

func isPath(uri string) bool {
	return uri != "" && !strings.EqualFold(uri[:min(len(uri), 5)], "data:")
}

// Spellings returns the relative paths that an external URI may mean, likeliest
// first. Exporters escape URIs, or do not, or write Windows paths, and a file's
// name may have been composed or decomposed since.
func Spellings(where, uri string) ([]string, error) {
	const fix = "keep the file in the workspace and export with relative paths, or embed it"
	var paths []string
	for _, path := range []string{unescape(uri), uri} {
		path = strings.ReplaceAll(path, `\`, "/")
		switch {
		case absolute().MatchString(path):
			return nil, &cook.Problem{Where: where, Text: fmt.Sprintf("%.200q is an absolute path", uri), Fix: fix}
		case remote().MatchString(path):
			return nil, &cook.Problem{Where: where, Text: fmt.Sprintf("%.200q is a web address, and a build fetches nothing", uri), Fix: fix}
		case !utf8.ValidString(path) || strings.ContainsRune(path, 0):
			continue
		}
		for _, form := range []string{path, norm.NFC.String(path), norm.NFD.String(path)} {
			if !slices.Contains(paths, form) {
				paths = append(paths, form)
			}
		}
	}
	if paths == nil {
		return nil, errorf(where, "%.200q cannot name a file", uri)
	}
	return paths, nil
}

// unescape differs from url.PathUnescape in keeping a % that starts no escape.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	out := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if v, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c = byte(v)
				i += 2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

func decodeDataURI(where, uri string) ([]byte, error) {
	header, body, ok := strings.Cut(uri, ",")
	if !ok {
		return nil, errorf(where, "its data URI has no comma")
	}
	body = unescape(body)
	if !strings.HasSuffix(strings.ToLower(header), ";base64") {
		return []byte(body), nil
	}
	// Wrapped lines, missing padding and the URL alphabet all have one meaning.
	body = strings.Map(func(r rune) rune {
		switch {
		case r == '-':
			return '+'
		case r == '_':
			return '/'
		case unicode.IsSpace(r):
			return -1
		}
		return r
	}, body)
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(body, "="))
	if err != nil {
		return nil, errorf(where, "its data URI is damaged: %v", err)
	}
	return data, nil
}
