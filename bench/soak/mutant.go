package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	module  = "github.com/abuild/abuild"
	keyFile = "actions/fingerprint.go"
)

// mutants are statements of keyFile, each of which puts one field in the key.
var mutants = map[string]string{
	"input":   "w.Digest(in.Digest)",
	"options": "w.Bytes(a.Cook.Options)",
	"script":  "w.Text(a.Command.Script)",
	"args":    "w.Texts(a.Command.Args)",
	"env":     "w.Texts(a.Command.Env)",
	"tool":    "w.Digest(tool.Digest)",
	"recipe":  "w.Bytes(a.Inline.Recipe)",
}

// compile builds abuild into dir. If a mutant is named, the compiler is shown a key
// without that field, and the source tree stays as it is.
func compile(ctx context.Context, dir, mutant string) (string, error) {
	program := filepath.Join(dir, "abuild"+mutant+".exe")
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", program}
	if mutant != "" {
		overlay, err := writeOverlay(ctx, dir, mutants[mutant])
		if err != nil {
			return "", fmt.Errorf("mutant %q: %w", mutant, err)
		}
		args = append(args, "-overlay", overlay)
	}
	if printed, err := exec.CommandContext(ctx, "go", append(args, module+"/cmd/abuild")...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, printed)
	}
	return program, nil
}

func writeOverlay(ctx context.Context, dir, statement string) (string, error) {
	root, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", err
	}
	original := filepath.Join(strings.TrimSpace(string(root)), keyFile)
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if statement == "" || strings.Count(string(source), statement) != 1 {
		return "", errors.New("it is not one statement of " + keyFile)
	}
	mutated, overlay := filepath.Join(dir, "mutated.go"), filepath.Join(dir, "overlay.json")
	text, err := json.Marshal(map[string]any{"Replace": map[string]string{original: mutated}})
	return overlay, errors.Join(err, os.WriteFile(overlay, text, 0o666),
		os.WriteFile(mutated, []byte(strings.Replace(string(source), statement, "", 1)), 0o666))
}
