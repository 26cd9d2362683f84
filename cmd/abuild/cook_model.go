package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/abuild/abuild/internal/atomicfile"
	"github.com/abuild/abuild/internal/diag"
	"github.com/abuild/abuild/sandbox"
)

func (a *app) cookModelVerb() *cobra.Command {
	verb := &cobra.Command{
		Use:     "model IN -o OUT.glb",
		Short:   "Cook a glTF, OBJ, FBX or .blend file into a GLB of what a game would get, or into a pak",
		Example: "  abuild cook model hero.fbx -o hero.glb --quantize\n  abuild cook model rock.obj -o rock.pak --lods 3 --collider convex",
		Args:    withUsage(cobra.ExactArgs(1)),
	}
	flags := verb.Flags()
	output := flags.StringP("output", "o", "", "the file to write: .glb or .pak")
	flags.Float64("scale", 1, "multiply every length by this")
	flags.Bool("quantize", false, "store vertices in fewer bits")
	flags.String("lods", "", "a number of extra levels that each halve the triangles, or their shares, as in 0.5,0.25")
	flags.String("collider", "none", "none, box, sphere, capsule, convex or mesh")
	flags.Float64("tolerance", 0, "how far in metres dropping a clip's keys may move anything (default 1/4000 of its size)")
	verb.RunE = func(_ *cobra.Command, args []string) error {
		if extension := strings.ToLower(filepath.Ext(*output)); extension != ".glb" && extension != ".pak" {
			return wrongCall{diag.Errorf("", "cook model needs an output that ends in .glb or .pak").WithFix("give it as -o OUT.glb")}
		}
		attributes, err := modelAttributes(flags)
		if err != nil {
			return wrongCall{err}
		}
		// Only a converter runs a command. Cooks are quickest in this process.
		if extension := strings.ToLower(filepath.Ext(args[0])); extension != ".fbx" && extension != ".blend" && !flags.Changed("sandbox") {
			a.sandbox = sandboxFlag(sandbox.Off)
		}
		return a.cookModel(verb.Context(), args[0], *output, attributes)
	}
	return verb
}

// modelAttributes returns the flags that were given, as arguments in Starlark.
func modelAttributes(flags *pflag.FlagSet) (attributes string, err error) {
	for _, name := range []string{"scale", "quantize", "lods", "collider", "tolerance"} {
		if !flags.Changed(name) {
			continue
		}
		text := flags.Lookup(name).Value.String()
		switch {
		case name == "collider":
			text = strconv.Quote(text)
		case text == "true" || text == "false":
			text = strings.ToUpper(text[:1]) + text[1:]
		default:
			if text, err = starlarkNumbers(name, text); err != nil {
				return "", err
			}
		}
		attributes += ", " + name + " = " + text
	}
	return attributes, nil
}

// starlarkNumbers rewrites a flag's number, or the shares that --lods lists.
func starlarkNumbers(flag, text string) (string, error) {
	words := strings.Split(strings.Trim(text, "[]"), ",")
	for i, word := range words {
		n, err := strconv.ParseFloat(strings.TrimSpace(word), 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return "", diag.Errorf("", "--%s has %q, which is not a number", flag, word)
		}
		words[i] = strconv.FormatFloat(n, 'g', -1, 64)
	}
	if flag == "lods" && (len(words) > 1 || strings.ContainsAny(words[0], ".e")) {
		return "[" + strings.Join(words, ", ") + "]", nil
	}
	return words[0], nil
}

func (a *app) cookModel(ctx context.Context, input, output, attributes string) error {
	return a.cookAlone(ctx, "model", attributes, input, output, func(ctx context.Context, lone *loneBuild) error {
		if !strings.EqualFold(filepath.Ext(output), ".glb") {
			return moveFile(lone.pak, output)
		}
		paks := &pakFamily{paths: []string{lone.pak}}
		defer paks.close()
		format := exportFormats[slices.IndexFunc(exportFormats, func(f exportFormat) bool { return f.extension == ".glb" })]
		glb, err := exportEntry(ctx, paks, lone.assetName(), format, 0, nil, "")
		if err != nil {
			return fmt.Errorf("%s: %w", input, err)
		}
		return atomicfile.WriteBytes(output, glb)
	})
}

// cookAlone runs a rule on one file, and has write make the output of the result.
func (a *app) cookAlone(ctx context.Context, rule, attributes, input, output string, write func(context.Context, *loneBuild) error) error {
	inputInfo, err := os.Stat(input)
	if err != nil {
		return diag.Errorf(input, "cannot be read: %v", errors.Unwrap(err))
	} else if inputInfo.IsDir() {
		return diag.Errorf(input, "cannot be read: is a directory")
	}
	if outputInfo, err := os.Stat(output); err == nil && os.SameFile(inputInfo, outputInfo) {
		return wrongCall{diag.Errorf(output, "the output would replace the source").WithFix("give -o another name")}
	}
	lone, err := newLoneBuild(input)
	if err != nil {
		return err
	}
	defer lone.close()
	warnings, err := lone.pack(ctx, a, rule, attributes)
	printMessages("warning: ", warnings)
	if err != nil {
		return err
	}

	if err = os.MkdirAll(filepath.Dir(output), 0o777); err == nil {
		err = write(ctx, lone)
	}
	var written os.FileInfo
	if err == nil {
		written, err = os.Stat(output)
	}
	_, aboutPath := errors.AsType[*os.PathError](err)
	_, aboutRename := errors.AsType[*os.LinkError](err)
	if aboutPath || aboutRename {
		return diag.Errorf(output, "cannot be written: %v", err)
	} else if err != nil || !a.json {
		return err
	}
	return printJSON(map[string]any{"ok": true, "path": output, "size": written.Size(), "warnings": append(diag.List{}, warnings...)})
}

// moveFile copies only where it must, as from one file system to another.
func moveFile(from, to string) error {
	if os.Rename(from, to) == nil {
		return nil
	}
	return atomicfile.Write(to, 0o666, func(w *os.File) error {
		r, err := os.Open(from)
		if err != nil {
			return err
		}
		defer r.Close()
		_, err = io.Copy(w, r)
		return err
	})
}
