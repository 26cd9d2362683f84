package shader

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/abuild/abuild/internal/cook"
	"github.com/abuild/abuild/internal/lazy"
)

// origin is the file, among a stage's, and the line that a line of its text is from.
type origin [2]int

var (
	logLine   = lazy.Regexp(`^(?:(ERROR|WARNING): (?:(?:.*?\.txt|\d+):(\d+): )?|.*?\.txt\((\d+)\): error )(.*)`)
	continued = lazy.Regexp(`: *\r?\n +`)
	// logEcho follows from any earlier error, and logNoise says nothing of the source.
	logEcho  = lazy.Regexp(`Missing entry point|missing #endif`)
	logNoise = lazy.Regexp(`compilation terminated|compilation errors?\.|HLSL parsing failed|consecutive underscores are reserved|all default precisions`)
)

const maxReported = 20

// readLog turns what glslang printed into errors and warnings. The stage's files
// start at the input first.
func readLog(log string, origins []origin, first int) (errs, warnings []cook.Problem) {
	for line := range strings.Lines(continued().ReplaceAllString(log, ": ")) {
		m := logLine().FindStringSubmatch(strings.TrimSpace(line))
		if m == nil || logNoise().MatchString(m[4]) || len(errs) > 0 && logEcho().MatchString(m[4]) {
			continue
		}
		text := strings.NewReplacer("'' : ", "", "' : ", "': ", renamedDot, ".", renamedPrefix, "").Replace(strings.Join(strings.Fields(m[4]), " "))
		p := cook.Problem{Input: first, Text: strings.TrimRight(text, " :")}
		if !utf8.ValidString(p.Text) { // It quotes one byte of the character.
			p.Text, p.Fix = "has a character that is not ASCII outside a comment", "retype it, as it may look like one that is"
		}
		if n, _ := strconv.Atoi(m[2] + m[3]); n > 0 && len(origins) > 0 {
			if from := origins[min(n, len(origins))-1]; from[1] > 0 {
				p.Input, p.Where = first+from[0], cook.Line(from[1], 0)
			}
		}
		list := &errs
		if m[1] == "WARNING" {
			list = &warnings
		}
		if len(*list) < maxReported && !slices.ContainsFunc(*list, func(q cook.Problem) bool {
			return q.Input == p.Input && q.Where == p.Where && (q.Text == p.Text || m[1] != "WARNING" && p.Where != "")
		}) {
			*list = append(*list, p)
		}
	}
	return errs, warnings
}
