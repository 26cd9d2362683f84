package access

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/layout"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/internal/units"
)

// Header is one to send with every request.
type Header struct{ name, template string }

var (
	// These are the names and values that both HTTP and gRPC carry.
	headerName  = lazy.Regexp(`^[A-Za-z0-9_.-]+$`)
	headerValue = lazy.Regexp(`^[ -~]*$`)
	reference   = lazy.Regexp(`\$\{([A-Za-z_]\w*|file:[^}]+)\}`)
)

// ParseHeader reads NAME=VALUE or NAME: VALUE. In the value, ${NAME} stands for an
// environment variable and ${file:PATH} for a file's text. Those are read when first needed.
func ParseHeader(text string) (Header, error) {
	at := strings.IndexAny(text, "=:")
	name, template := strings.TrimSpace(text[:max(at, 0)]), strings.TrimSpace(text[at+1:])
	literal := reference().ReplaceAllString(template, "")
	switch {
	// A token alone, with base64's padding, would pass for a name and be shown as one.
	case !headerName().MatchString(name) || strings.Trim(template, "=") == "":
		return Header{}, diag.Errorf("", "a header is not NAME=VALUE").WithFix("write it as in Authorization=Bearer ${TOKEN}, in single quotes in a shell")
	// Then the token is the next argument, and would be shown as a label.
	case strings.EqualFold(template, "bearer") || strings.EqualFold(template, "basic"):
		return Header{}, diag.Errorf("", "a header's value ends before its token").WithFix("in a shell, put all of NAME=VALUE in quotes")
	case strings.Contains(literal, "${"):
		return Header{}, diag.Errorf("", "a header has a ${ that starts no reference").WithFix("write ${VARIABLE} or ${file:PATH}")
	case !headerValue().MatchString(literal):
		return Header{}, diag.Errorf("", "a header's value has a character that is not printable ASCII").WithFix("look for a line break, a curly quote or a no-break space")
	}
	return Header{http.CanonicalHeaderKey(name), template}, nil
}

// String is the name alone.
func (h Header) String() string { return h.name }

func (h Header) value(dir string, s *secrets) (value string, err error) {
	value = reference().ReplaceAllStringFunc(h.template, func(match string) string {
		source := match[2 : len(match)-1]
		text, what := os.Getenv(source), "the environment variable "+source
		var problem error
		if path, isFile := strings.CutPrefix(source, "file:"); isFile {
			var data []byte
			data, problem = readSmall(Resolve(dir, path))
			text, what = string(data), path
		}
		switch text = strings.TrimSpace(text); {
		case problem != nil:
			err = diag.Errorf("", "the header %s needs %s, which cannot be read: %v", h.name, what, problem)
		case text == "":
			err = diag.Errorf("", "the header %s needs %s, which is empty or not set", h.name, what)
		case !headerValue().MatchString(text):
			err = diag.Errorf("", "the header %s needs %s, which is not one line of printable ASCII", h.name, what)
		default:
			s.add(text)
		}
		return text
	})
	return value, err
}

// Resolve returns a path that is absolute, starts with ~/ or is relative to dir.
func Resolve(dir, path string) string {
	path = layout.ExpandHome(path)
	if filepath.IsAbs(path) || filepath.VolumeName(path) != "" {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// maxText bounds a token's file, a PEM file and a helper's answer.
const maxText = 4 << 20

// readSmall reads a text file or a pipe. Its errors leave out the path.
func readSmall(path string) ([]byte, error) {
	f, err := os.Open(path)
	var data []byte
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, maxText+1))
	}
	if p, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, p.Err
	} else if len(data) > maxText {
		return nil, errors.New("it is over " + units.Size(maxText))
	}
	return textfile.Decode(data), err
}
