//go:build unix

package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/abuild/abuild/internal/remote"
	"github.com/abuild/abuild/internal/testenv/cachetest"
)

func TestFilesHaveTheFoldersPermissionsWhateverTheUmask(t *testing.T) {
	c := open(t, t.TempDir())
	must(t, os.Chmod(c.root, 0o775))
	defer unix.Umask(unix.Umask(0o077))
	store(t, c, "ours")
	must(t, filepath.Walk(c.root, func(path string, info fs.FileInfo, err error) error {
		if want := map[bool]fs.FileMode{true: 0o775, false: 0o664}[info.IsDir()]; info.Mode().Perm() != want {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	}))
}

func TestAFolderThatMayOnlyBeReadStillServes(t *testing.T) {
	t.Chdir(t.TempDir())
	c := open(t, ".")
	c.root = "." // the folders above may be closed to another user
	d := store(t, c, "the farm's")
	chmodAll := func(mode fs.FileMode) {
		must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, _ error) error { return os.Chmod(path, mode) }))
	}
	chmodAll(0o555)
	defer chmodAll(0o755)
	if os.Geteuid() == 0 { // whom permissions do not bind
		must(t, syscall.Seteuid(65534))
		defer func() { must(t, syscall.Seteuid(0)) }()
	}
	g := remote.Guard(c, remote.Options{Patience: time.Minute})
	if err := g.Upload(t.Context(), []remote.Blob{remote.BlobOf([]byte("an artist's"))}); remote.KindOf(err) != remote.Denied || g.Writing() {
		t.Error(err)
	}
	_, err := g.Result(t.Context(), d)
	must(t, errors.Join(err, g.Download(t.Context(), d, new(cachetest.Buffer))))
}

// Opening a named pipe that nobody writes blocks in the kernel, as a hung mount does.
func TestAHungDriveIsLeftBehind(t *testing.T) {
	c := open(t, t.TempDir())
	d := store(t, c, "hung")
	path := c.path(results, d)
	must(t, errors.Join(os.Remove(path), unix.Mkfifo(path, 0o666)))
	g := remote.Guard(c, remote.Options{Patience: 50 * time.Millisecond})
	errs := make(chan error)
	for range 4 * maxThreads {
		go func() {
			_, err := g.Result(t.Context(), d)
			errs <- err
		}()
	}
	for range 4 * maxThreads {
		if err := <-errs; err == nil || errors.Is(err, remote.ErrMissing) {
			t.Error(err)
		}
	}
	if n := c.abandoned.Load(); g.Reading() || n > 2*maxThreads {
		t.Errorf("%d threads hang, and Reading is %v", n, g.Reading())
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0) // lets them go
	must(t, err)
	must(t, pipe.Close())
}

func TestWhatADrivesErrorsMean(t *testing.T) {
	for errno, want := range map[unix.Errno]remote.Kind{
		unix.EACCES: remote.Denied, unix.EROFS: remote.Denied, unix.ENOSPC: remote.Full, unix.EDQUOT: remote.Full,
		unix.ESTALE: remote.Unavailable, unix.EIO: remote.Unavailable, unix.ENOTDIR: remote.Refused, unix.EFBIG: remote.TooLarge,
	} {
		if got := remote.KindOf(classify(&fs.PathError{Op: "write", Err: errno})); got != want {
			t.Errorf("%v: got %v, want %v", errno, got, want)
		}
	}
}
