package main

import (
	"fmt"
	"os"
	"text/tabwriter"
)

// A goal is a least ratio of speed to a peer's, and a greatest loss in dB.
type goal struct {
	format      format
	ours, peer  string
	ratio, loss float64
}

var goals = []goal{
	{formatBC7, "fast", "bc7e ultrafast", 2, 0.7},
	{formatBC7, "default", "bc7e veryfast", 3, 0.3},
	{formatBC7, "best", "bc7e basic", 1.5, 0.1},
	{formatASTC4, "default", "astcenc -fast", 3, 0.3},
	{formatASTC4, "best", "astcenc -medium", 1, 0.2},
	{formatASTC6, "default", "astcenc -fast", 3, 0.3},
	{formatASTC6, "best", "astcenc -medium", 1, 0.2},
}

// classLoss is the goal for images with alpha and for normal maps, which have none for speed.
const classLoss = 0.5

// summarise gives all of a class's pixels over all of its time, and its mean PSNR.
func summarise(results []result, title string, c class) (speed, psnr float64, ok bool) {
	var pixels, seconds, n float64
	for _, r := range results {
		if r.encoder == title && (c == all || r.class == c) {
			pixels, seconds, psnr, n = pixels+float64(r.pixels), seconds+r.time.Seconds(), psnr+r.psnr, n+1
		}
	}
	return pixels / 1e6 / seconds, psnr / n, n > 0
}

func newTable() *tabwriter.Writer { return tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0) }

func printImage(s *sample, results []result) {
	fmt.Printf("%s, %d×%d, %s\n", s.name, s.Width, s.Height, s.class)
	w := newTable()
	for _, r := range results {
		speed, psnr, _ := summarise(results, r.encoder, all)
		fmt.Fprintf(w, "\t%s\t%6.1f Mpx/s\t%.2f dB\n", r.encoder, speed, psnr)
	}
	w.Flush()
}

func printSpeeds(chosen []encoder, results []result) {
	w := newTable()
	fmt.Fprint(w, "Mpx/s and dB")
	for _, c := range classes {
		fmt.Fprintf(w, "\t%13s", c)
	}
	for _, e := range chosen {
		fmt.Fprint(w, "\n", e.title())
		for _, c := range classes {
			fmt.Fprint(w, "\t")
			if speed, psnr, ok := summarise(results, e.title(), c); ok {
				fmt.Fprintf(w, "%6.1f %6.2f", speed, psnr)
			}
		}
	}
	fmt.Fprint(w, "\n\n")
	w.Flush()
}

func printGoals(results []result) {
	w := newTable()
	for _, g := range goals {
		for _, c := range classes {
			speed, psnr, haveOurs := summarise(results, g.format.name+" "+g.ours, c)
			peerSpeed, peerPSNR, havePeer := summarise(results, g.format.name+" "+g.peer, c)
			if !haveOurs || !havePeer {
				continue
			}
			ratio, gain := speed/peerSpeed, psnr-peerPSNR
			want, met := fmt.Sprintf("%g× within %g dB", g.ratio, g.loss), ratio >= g.ratio && gain >= -g.loss
			if c == alpha || c == normals {
				want, met = fmt.Sprintf("within %g dB", classLoss), gain >= -classLoss
			}
			verdict := "MISSED"
			if met {
				verdict = "met"
			}
			fmt.Fprintf(w, "%s %s\t%s\t%s\t%5.2f×\t%+.2f dB\t%s\t%s\n", g.format.name, g.ours, g.peer, c, ratio, gain, want, verdict)
		}
	}
	w.Flush()
}
