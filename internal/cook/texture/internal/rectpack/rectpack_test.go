package rectpack

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomSizes(r *rand.Rand, count, least, most int) []Size {
	sizes := make([]Size, count)
	for i := range sizes {
		sizes[i] = Size{least + r.IntN(most-least+1), least + r.IntN(most-least+1)}
	}
	return sizes
}

// extents returns the part of each page that is used.
func extents(sizes []Size, places []Place) []Size {
	var pages []Size
	for i, p := range places {
		for len(pages) <= p.Page {
			pages = append(pages, Size{})
		}
		page := &pages[p.Page]
		*page = Size{max(page.Width, p.X+sizes[i].Width), max(page.Height, p.Y+sizes[i].Height)}
	}
	return pages
}

func TestRectanglesStayApartAndOnTheirPages(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		side := 1 + r.IntN(100)
		sizes := randomSizes(r, r.IntN(120), 1, 1+r.IntN(side))
		places := Pack(sizes, side)
		for i, a := range places {
			for j, b := range places[:i] {
				if a.Page == b.Page && a.X < b.X+sizes[j].Width && b.X < a.X+sizes[i].Width &&
					a.Y < b.Y+sizes[j].Height && b.Y < a.Y+sizes[i].Height {
					t.Fatalf("seed %d: %v at %v overlaps %v at %v", seed, sizes[i], a, sizes[j], b)
				}
			}
			if a.X < 0 || a.Y < 0 {
				t.Fatalf("seed %d: a rectangle is at %v", seed, a)
			}
		}
		for _, page := range extents(sizes, places) {
			if page.Width == 0 || page.Width > side || page.Height > side {
				t.Fatalf("seed %d: a page of side %d is filled to %v", seed, side, page)
			}
		}
		if !slices.Equal(places, Pack(sizes, side)) {
			t.Fatalf("seed %d: a second run differs", seed)
		}
	}
}

func TestPagesAreTight(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		sizes         []Size
		side, percent int
	}{
		{randomSizes(r, 64, 32, 32), 256, 100},
		{randomSizes(r, 100, 20, 20), 4096, 100},
		{randomSizes(r, 30, 8, 128), 4096, 85},
		{randomSizes(r, 300, 8, 128), 4096, 92},
		{randomSizes(r, 1000, 8, 128), 1024, 92},
		{randomSizes(r, 5000, 4, 64), 4096, 95},
	} {
		filled, total := 0, 0
		for _, s := range c.sizes {
			filled += s.Width * s.Height
		}
		pages := extents(c.sizes, Pack(c.sizes, c.side))
		for _, p := range pages {
			total += p.Width * p.Height
		}
		t.Logf("%d rectangles fill %.1f%% of %v", len(c.sizes), 100*float64(filled)/float64(total), pages)
		if 100*filled < c.percent*total {
			t.Errorf("want at least %d%%", c.percent)
		}
	}
}

func BenchmarkPack(b *testing.B) {
	sizes := randomSizes(rand.New(rand.NewPCG(1, 2)), 10000, 4, 64)
	for b.Loop() {
		Pack(sizes, 4096)
	}
}
