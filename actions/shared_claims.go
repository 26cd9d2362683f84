package actions

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	repb "github.com/bazelbuild/remote-apis/build/bazel/remote/execution/v2"

	"github.com/abuild/abuild/actions/internal/merkle"
	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/wire"
	"github.com/abuild/abuild/internal/work"
)

const (
	// The warnings of one result are within both.
	maxWarningBytes, maxWarnings = 1 << 20, 10_000
	// maxTook keeps a server's word for a cook's time from overflowing a sum.
	maxTook = 7 * 24 * time.Hour
)

// claimed is a result as a server gives it, with each output that was declared and no other.
type claimed struct {
	outputs  []merkle.File // in the action's order; a folder's digest is its Tree's
	warnings remote.Digest
	took     time.Duration
}

func claimsOf(key remote.Digest, found *repb.ActionResult, declared []work.Output) (c claimed, err error) {
	//nolint:staticcheck // A server of the API's first versions has only the deprecated lists.
	if len(found.GetOutputSymlinks())+len(found.GetOutputFileSymlinks())+len(found.GetOutputDirectorySymlinks()) > 0 {
		return c, errors.New("it holds a symbolic link")
	}
	if found.GetExitCode() != 0 {
		return c, errors.New("it is of a command that failed")
	}
	c.outputs = make([]merkle.File, len(declared))
	var warnings merkle.File
	files, folders := map[string]*merkle.File{warningsPath: &warnings}, map[string]*merkle.File{}
	for i, out := range declared {
		if out.Dir {
			folders[outputPath(i)] = &c.outputs[i]
		} else {
			files[outputPath(i)] = &c.outputs[i]
		}
	}
	take := func(from map[string]*merkle.File, path string, d *repb.Digest, executable bool) (err error) {
		file := from[path]
		if file == nil {
			return fmt.Errorf("it names %.80q, which the action did not declare", path)
		}
		delete(from, path)
		file.Path, file.Executable = path, executable
		file.Digest, err = remote.ParseDigest(d)
		return err
	}
	for _, f := range found.GetOutputFiles() {
		if err := take(files, f.GetPath(), f.GetDigest(), f.GetIsExecutable()); err != nil {
			return c, err
		}
	}
	for _, f := range found.GetOutputDirectories() {
		if err := take(folders, f.GetPath(), f.GetTreeDigest(), false); err != nil {
			return c, err
		}
	}
	for i, out := range declared {
		switch file := c.outputs[i]; {
		case file.Path == "":
			return c, fmt.Errorf("it lacks %s", out.Path)
		case out.Dir && file.Digest.Size > merkle.MaxTree:
			return c, fmt.Errorf("its listing of %s is too large", out.Path)
		}
	}
	if c.warnings = warnings.Digest; c.warnings.Size > maxWarningBytes {
		return c, errors.New("its warnings are too large")
	}
	times := found.GetExecutionMetadata()
	c.took = min(max(0, times.GetExecutionCompletedTimestamp().AsTime().Sub(times.GetExecutionStartTimestamp().AsTime())), maxTook)
	return c, checkSeal(key, found)
}

const sealPrefix = "abuild "

// sealOf ties a result to its key. Only blobs are named by their content, so nothing else
// shows that a server has mixed two results up or damaged one. It is no signature.
func sealOf(key remote.Digest, result *repb.ActionResult) string {
	var lines []string // A server may put the outputs in another order.
	for _, f := range result.GetOutputFiles() {
		lines = append(lines, fmt.Sprintln(f.GetPath(), f.GetDigest().GetHash(), f.GetDigest().GetSizeBytes(), f.GetIsExecutable()))
	}
	for _, f := range result.GetOutputDirectories() {
		lines = append(lines, fmt.Sprintln(f.GetPath(), f.GetTreeDigest().GetHash(), f.GetTreeDigest().GetSizeBytes()))
	}
	slices.Sort(lines)
	w := wire.Writer(key.Hash[:])
	w.Texts(lines)
	return sealPrefix + remote.DigestOf(w).Hex()
}

// checkSeal lets a server put a name of its own where the seal was.
func checkSeal(key remote.Digest, result *repb.ActionResult) error {
	about := result.GetExecutionMetadata()
	if about == nil || strings.HasPrefix(about.GetWorker(), sealPrefix) && about.GetWorker() != sealOf(key, result) {
		return errors.New("it is damaged, or is another action's")
	}
	return nil
}
