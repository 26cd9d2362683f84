package access

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os/exec"
	"strings"
	"time"

	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/internal/lazy"
	"github.com/abuild/abuild/internal/textfile"
	"github.com/abuild/abuild/internal/units"
)

// Helper is a program that speaks Bazel's credential helper protocol.
type Helper struct {
	// Scope is a host, *.HOST for that and all below it, or "" for any.
	Scope string
	// Program is a path, or a name to find on PATH.
	Program string
}

var scoped = lazy.Regexp(`^((?:\*\.)?[\w.-]+)=`)

// ParseHelper reads [SCOPE=]PROGRAM.
func ParseHelper(text string) (Helper, error) {
	h := Helper{Program: strings.TrimSpace(text)}
	if match := scoped().FindStringSubmatch(h.Program); match != nil {
		h.Scope, h.Program = strings.ToLower(match[1]), h.Program[len(match[0]):]
	}
	if h.Program == "" || strings.ContainsAny(h.Program, "*") || strings.Contains(h.Program, "://") {
		return h, diag.Errorf("", "a credential helper is not [HOST=]PROGRAM").WithFix("HOST has no protocol and no port, and may start with *.")
	}
	return h, nil
}

// helperFor chooses as Bazel does: the host's own, else that of the longest wildcard,
// else one with no scope. Of equals, the last wins.
func helperFor(helpers []Helper, host string) (best *Helper) {
	bestRank := 0
	for i, h := range helpers {
		rank := -1
		switch domain, wild := strings.CutPrefix(h.Scope, "*."); {
		case h.Scope == "":
			rank = 0
		case h.Scope == host:
			rank = len(host) + 1
		case wild && strings.HasSuffix("."+host, "."+domain):
			rank = len(domain)
		}
		if rank >= bestRank {
			best, bestRank = &helpers[i], rank
		}
	}
	return best
}

func (c Config) helperCache() time.Duration { return cmp.Or(c.HelperCache, 30*time.Minute) }

// get runs the helper. Nothing that it prints is shown, since a script that is being
// traced prints its token on standard error too.
func (h *Helper) get(c Config, a Address) (answer, error) {
	limit := cmp.Or(c.HelperTimeout, 10*time.Second)
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	request, _ := json.Marshal(map[string]string{"uri": a.String()})
	out := &cappedBuffer{full: cancel}
	cmd := exec.CommandContext(ctx, h.Program, "get")
	// A helper may leave an agent running, which keeps its output open.
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.WaitDelay = c.Dir, bytes.NewReader(append(request, '\n')), out, 200*time.Millisecond
	err := cmd.Run()
	fail := func(format string, args ...any) *diag.Message {
		return diag.Errorf("", "the credential helper %s "+format, append([]any{h.Program}, args...)...)
	}
	byHand := "to see what it says, run it with the argument get and the input " + string(request)
	if exit, ok := errors.AsType[*exec.ExitError](err); out.over {
		return answer{}, fail("printed over %s", units.Size(maxText))
	} else if ok && ctx.Err() != nil {
		return answer{}, fail("was stopped after %v", limit).WithFix("log in first, or raise credential_helper_timeout")
	} else if ok {
		return answer{}, fail("failed: %v", exit).WithFix("%s", byHand)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		if p, ok := errors.AsType[*fs.PathError](err); ok {
			err = p.Err
		} else if e, ok := errors.AsType[*exec.Error](err); ok {
			err = e.Err
		}
		return answer{}, fail("cannot be run: %v", err).WithFix("credential_helper names one program, with no arguments")
	}
	parsed, err := parseAnswer(out.data)
	if err != nil {
		return answer{}, fail("%v", err).WithFix("%s", byHand)
	}
	return parsed, nil
}

type cappedBuffer struct {
	data []byte
	over bool
	full func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.over = len(b.data)+len(p) > maxText; b.over {
		b.full()
		return 0, bytes.ErrTooLarge
	}
	b.data = append(b.data, p...)
	return len(p), nil
}

type answer struct {
	header  http.Header
	expires time.Time // zero if it gave none
}

// parseAnswer has fixed errors, since those of the JSON and time packages quote their input.
func parseAnswer(data []byte) (answer, error) {
	var raw *struct {
		Headers map[string][]string
		Expires string
	}
	if json.Unmarshal(textfile.Decode(data), &raw) != nil || raw == nil {
		return answer{}, errors.New(`did not print JSON of the form {"headers": {"NAME": ["VALUE"]}}`)
	}
	a := answer{header: http.Header{}}
	for name, values := range raw.Headers {
		for _, value := range values {
			if value = strings.TrimSpace(value); !headerName().MatchString(name) || !headerValue().MatchString(value) {
				return answer{}, errors.New("gave a header with a character that cannot be sent")
			}
			a.header.Add(name, value)
		}
	}
	if raw.Expires != "" {
		var err error
		// RFC 3339 allows small letters and a space, which Go does not.
		if a.expires, err = time.Parse(time.RFC3339, strings.Replace(strings.ToUpper(raw.Expires), " ", "T", 1)); err != nil {
			return answer{}, errors.New("gave an expiry that is not of the form 2030-01-31T12:00:00Z")
		}
	}
	return a, nil
}
