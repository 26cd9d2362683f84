package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/abuild/abuild/internal/batch"
	"github.com/abuild/abuild/internal/process"
	"github.com/abuild/abuild/internal/program"
	"github.com/abuild/abuild/sandbox/internal/stage"
)

// An alias gives a tool another name on Windows, where links take a privilege and a program
// finds its DLLs beside itself. It is a copy of this program, alone in a folder with a file
// that says what to start. A batch file would not do: only cmd.exe finds those.
const aliasFile = "abuild-alias"

// aliases has the folder of each alias that has been made, by its name and what it starts.
type aliases struct {
	mu      sync.Mutex
	folders map[string]string
	first   string
}

// windowsPath returns a PATH on which each link's name finds its program.
func (s *Sandbox) windowsPath(tools []*program.Tool, links []stage.Link) (string, error) {
	var named, folders []string
	system := program.SystemFolder()
	add := func(file string) {
		if dir := filepath.Dir(file); !slices.Contains(folders, dir) && !strings.EqualFold(dir, system) {
			folders = append(folders, dir)
		}
	}
	for _, l := range links {
		add(l.Program)
	}
	for _, t := range tools {
		for _, file := range t.Files {
			if strings.EqualFold(filepath.Ext(file), ".dll") {
				add(file)
			}
		}
	}
	folders = append(folders, system)
	for _, l := range links {
		if finds(folders, l) {
			continue
		}
		start, err := interpreted(l.Program, l.Program, links)
		if err != nil {
			return "", err
		}
		folder, err := s.alias(l.Name, start)
		if err != nil {
			return "", fmt.Errorf("giving %s the name %s: %w", l.Program, l.Name, err)
		}
		named = append(named, folder)
	}
	return strings.Join(append(named, folders...), ";"), nil
}

// finds reports whether any process would find a link's program by its name in these folders.
func finds(folders []string, l stage.Link) bool {
	for _, dir := range folders {
		for _, ext := range []string{"", ".com", ".exe", ".bat", ".cmd"} {
			name := filepath.Join(dir, l.Name+ext)
			if _, err := os.Stat(name); err == nil && filepath.Ext(name) != "" {
				return strings.EqualFold(name, l.Program) && (ext == "" || !batch.IsFile(name))
			}
		}
	}
	return false
}

func (s *Sandbox) alias(name string, start []string) (folder string, err error) {
	if !initialized {
		return "", errNoInit
	}
	a, content := &s.aliases, strings.Join(start, "\n")
	a.mu.Lock()
	defer a.mu.Unlock()
	if folder = a.folders[name+"\n"+content]; folder != "" {
		return folder, nil
	}
	if folder, err = s.scratch(); err == nil {
		folder, err = fitFolder(folder, len(name+aliasFile))
	}
	if err != nil {
		return "", err
	}
	// No link is made to this program itself, since that could not be removed while it runs.
	path := filepath.Join(folder, strings.TrimSuffix(name, ".exe")+".exe")
	if a.first == "" || os.Link(a.first, path) != nil {
		if err := copySelf(path); err != nil {
			return "", err
		}
		a.first = path
	}
	if err := os.WriteFile(filepath.Join(folder, aliasFile), []byte(content), 0o644); err != nil {
		return "", err
	}
	if a.folders == nil {
		a.folders = map[string]string{}
	}
	a.folders[name+"\n"+content] = folder
	return folder, nil
}

func (a *aliases) remove() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, folder := range a.folders {
		_ = stage.Remove(folder) // One that is in use stays, among temporary files.
	}
	a.folders, a.first = nil, ""
}

func copySelf(to string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	info, err := os.Stat(self)
	if err != nil {
		return err
	}
	return stage.File{Input: process.Input{Source: self}, Info: info}.Copy(to)
}

// serveAlias never returns if this program is an alias.
func serveAlias() {
	self, err := os.Executable()
	if err != nil {
		return
	}
	content, err := os.ReadFile(filepath.Join(filepath.Dir(self), aliasFile))
	if err != nil {
		return
	}
	err = runAliased(append(strings.Split(string(content), "\n"), os.Args[1:]...))
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		os.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(self), err)
		os.Exit(126)
	}
	os.Exit(0)
}

func runAliased(args []string) error {
	cmd := &exec.Cmd{Path: args[0], Args: args, Env: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if !batch.IsFile(args[0]) {
		return cmd.Run()
	}
	files, err := batch.Call(args[0], args[1:])
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "") // It goes with the command's temporary folder.
	if err != nil {
		return err
	}
	if err := throughPrompt(cmd, files, folder, folder); err != nil {
		return err
	}
	return cmd.Run()
}
