package watch

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"sync"
	"unicode/utf16"

	"golang.org/x/sys/windows"

	"github.com/abuild/abuild/internal/busy"
	"github.com/abuild/abuild/internal/stamp"
)

// system is the source of events. Windows will not rename or move a folder while anything
// below it is open, as a watched folder is. So only the top of each tree is watched, with
// all below it, which fsnotify cannot do.
type system struct {
	events *events

	mu     sync.Mutex
	wanted map[string]bool // replaced whole, and never changed
	trees  map[top]*tree
	closed bool
	open   sync.WaitGroup // the trees
}

type top struct {
	folder string
	inode  uint64 // tells a new folder of the same name
	isDeep bool
}

func newSystem(e *events) (*system, error) { return &system{events: e, trees: map[top]*tree{}}, nil }

func (s *system) close() {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	_ = s.watch(nil)
	s.open.Wait()
}

// topsOf returns the folders whose parents are not among them.
func topsOf(folders map[string]bool) map[top]bool {
	parents, tops := map[string]bool{}, map[top]bool{}
	for folder := range folders {
		if parent := filepath.Dir(folder); parent != folder {
			parents[parent] = true
		}
	}
	for folder := range folders {
		if parent := filepath.Dir(folder); parent == folder || !folders[parent] {
			tops[top{folder, stamp.Of(folder).Inode, parents[folder]}] = true
		}
	}
	return tops
}

// watch replaces the folders that are watched.
func (s *system) watch(wanted map[string]bool) error {
	tops := topsOf(wanted)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.wanted = wanted
	for at, t := range s.trees {
		if !tops[at] {
			_ = windows.SetEvent(t.stop)
			delete(s.trees, at)
		}
	}
	for at := range tops {
		if s.closed || s.trees[at] != nil {
			continue
		}
		t, started := &tree{top: at}, make(chan error)
		s.open.Go(func() { s.run(t, started) })
		if err := <-started; err == nil {
			s.trees[at] = t
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%s: %w", at.folder, err)
		}
	}
	return nil
}

// tree is the watch of one top folder. The system writes to it while a read is pending.
type tree struct {
	top
	handle, stop windows.Handle
	read         windows.Overlapped
	buffer       [64 << 10]byte // the most that a network drive takes
}

func (t *tree) open() (err error) {
	if t.stop, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	if t.read.HEvent, err = windows.CreateEvent(nil, 1, 0, nil); err != nil {
		return err
	}
	handle, err := busy.Handle(t.folder, windows.FILE_LIST_DIRECTORY, windows.FILE_FLAG_OVERLAPPED)
	if err != nil {
		return err
	}
	t.handle = handle
	return t.ask()
}

func (t *tree) ask() error {
	const changes = windows.FILE_NOTIFY_CHANGE_FILE_NAME | windows.FILE_NOTIFY_CHANGE_DIR_NAME | windows.FILE_NOTIFY_CHANGE_SIZE |
		windows.FILE_NOTIFY_CHANGE_LAST_WRITE | windows.FILE_NOTIFY_CHANGE_ATTRIBUTES
	return windows.ReadDirectoryChanges(t.handle, &t.buffer[0], uint32(len(t.buffer)), t.isDeep, changes, nil, &t.read, 0)
}

// run passes on a tree's events until it is stopped, or its folder goes.
func (s *system) run(t *tree, started chan<- error) {
	runtime.LockOSThread() // A read belongs to the thread that asked for it.
	defer runtime.UnlockOSThread()
	err := t.open()
	started <- err
	for err == nil {
		if which, _ := windows.WaitForMultipleObjects([]windows.Handle{t.stop, t.read.HEvent}, false, windows.INFINITE); which != 1 {
			_ = windows.CancelIoEx(t.handle, &t.read)
			err = fs.ErrClosed
		}
		var size uint32
		readErr := windows.GetOverlappedResult(t.handle, &t.read, &size, true)
		if err != nil {
			break
		}
		if size == 0 { // Events overflowed or ended, and a look at every file makes up for them.
			signal(s.events.lost)
		}
		s.note(t.folder, t.buffer[:size])
		if err = readErr; err == nil || errors.Is(err, windows.ERROR_NOTIFY_ENUM_DIR) {
			err = t.ask()
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trees[t.top] == t {
		delete(s.trees, t.top)
	}
	for _, handle := range []windows.Handle{t.handle, t.stop, t.read.HEvent} {
		if handle != 0 {
			_ = windows.CloseHandle(handle)
		}
	}
}

// note reads FILE_NOTIFY_INFORMATION records: the offset of the next, an action, the
// size of a name, and the name.
func (s *system) note(folder string, records []byte) {
	s.mu.Lock()
	wanted := s.wanted
	s.mu.Unlock()
	for le := binary.LittleEndian; len(records) >= 12; {
		next, action := le.Uint32(records), le.Uint32(records[4:])
		units := make([]uint16, min(le.Uint32(records[8:]), uint32(len(records)-12))/2)
		for i := range units {
			units[i] = le.Uint16(records[12+2*i:])
		}
		if name := filepath.Join(folder, string(utf16.Decode(units))); wanted[filepath.Dir(name)] {
			s.events.note(name, action == windows.FILE_ACTION_MODIFIED)
		}
		if next == 0 || next > uint32(len(records)) {
			return
		}
		records = records[next:]
	}
}
