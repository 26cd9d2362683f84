package main

import (
	"errors"
	"fmt"
	"image"
	"path/filepath"
	"sync"
	"time"

	"github.com/abuild/abuild/internal/testenv"
)

// A result is one encoder's figures for one image.
type result struct {
	encoder string
	class   class
	pixels  int
	time    time.Duration
	psnr    float64
}

// measure gives the encoders the same number of turns, one after another, so that a slow
// spell of the machine falls on all. It also returns what Mesa decodes, by title.
func measure(s *sample, rivals []encoder) ([]result, map[string]*image.NRGBA, error) {
	results, encoded := make([]result, len(rivals)), make([][]byte, len(rivals))
	start := time.Now()
	for turn := 0; turn == 0 || turn < *runs && time.Since(start) < *spend; turn++ {
		for i, e := range rivals {
			blocks, took, err := e.encode(e.format.of(s), s)
			if err != nil {
				return nil, nil, fmt.Errorf("%s: %w", e.title(), err)
			}
			if turn == 0 || took < results[i].time {
				results[i], encoded[i] = result{e.title(), s.class, s.Width * s.Height, took, 0}, blocks
			}
		}
	}

	// Nothing is being timed now, so the decoders may all run at once.
	decoded, errs := make([]*image.NRGBA, len(rivals)), make([]error, len(rivals))
	var wg sync.WaitGroup
	for i, e := range rivals {
		wg.Go(func() { decoded[i], errs[i] = testenv.MesaBlocks(e.format.of(s).vk, s.Width, s.Height, encoded[i]) })
	}
	wg.Wait()
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	images := map[string]*image.NRGBA{}
	for i, e := range rivals {
		results[i].psnr, images[e.title()] = s.psnr(decoded[i].Pix, e.format.of(s)), decoded[i]
		if *keep != "" {
			if err := writePNG(filepath.Join(*keep, s.name+" "+e.title()+".png"), decoded[i]); err != nil {
				return nil, nil, err
			}
		}
	}
	return results, images, nil
}
