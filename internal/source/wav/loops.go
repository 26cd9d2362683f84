package wav

import (
	"github.com/abuild/abuild/internal/source/sound"
)

// readLoops reads a sampler chunk, in which a loop's end is its last frame.
func (f *File) readLoops(c chunk) error {
	const header, entry, mostLoops, lastMode = 36, 24, 1024, 2
	const fix = "set the loop points again in an audio editor"
	b, err := f.read(c.at, min(c.size, header+entry*mostLoops))
	if err != nil {
		return err
	}
	if len(b) < header {
		f.Warn(fix, `its "smpl" chunk is too short to hold loops, and is left out`)
		return nil
	}
	stated, entries := int64(f.order.Uint32(b[28:])), b[header:]
	count := min(stated, int64(len(entries)/entry))
	if count < stated {
		f.Warn(fix, "only %d of its %d loops can be read", count, stated)
	}
	for i := range count {
		e := entries[i*entry:]
		l := sound.Loop{
			Mode:  f.order.Uint32(e[4:]),
			Start: int64(f.order.Uint32(e[8:])),
			End:   int64(f.order.Uint32(e[12:])) + 1,
			Count: f.order.Uint32(e[20:]),
		}
		if l.End == f.Frames+1 {
			l.End-- // many editors write one past the last frame
		}
		switch {
		case l.Start >= l.End || l.End > f.Frames:
			f.Warn(fix, "loop %d, from frame %d to %d, does not lie within its %d frames, and is left out", i, l.Start, l.End-1, f.Frames)
			continue
		case l.Mode > lastMode:
			f.Warn(fix, "loop %d is of the unknown type %d, and will play forward", i, l.Mode)
			l.Mode = 0
		}
		f.Loops = append(f.Loops, l)
	}
	return nil
}
