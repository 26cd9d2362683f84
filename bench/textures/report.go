package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
)

// A goal is a least ratio of speed to a peer's, and a greatest loss in dB. With no
// ratio it is only a comparison.
type goal struct {
	format      *format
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
	{formatBC1, "default", "rgbcx level 0", 2, 0},
	{formatETC2, "default", "EtcTool effort 0", 50, 0.3},

	{formatBC1, "best", "rgbcx level 10", 0, 0},
	{formatBC4, "default", "rgbcx plain", 0, 0},
	{formatBC4, "best", "rgbcx radius 3", 0, 0},
	{formatBC5, "default", "rgbcx plain", 0, 0},
	{formatBC5, "best", "rgbcx radius 3", 0, 0},
	{formatEACRG, "default", "EtcTool effort 0", 0, 0},
}

func (g goal) titles() (ours, peer string) {
	return g.format.name + " " + g.ours, g.format.name + " " + g.peer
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

func newTable(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

func printImage(s *sample, results []result) {
	fmt.Printf("%s, %d×%d, %s\n", s.name, s.Width, s.Height, s.class)
	w := newTable(os.Stdout)
	for _, r := range results {
		speed, psnr, _ := summarise(results, r.encoder, all)
		fmt.Fprintf(w, "\t%s\t%6.1f Mpx/s\t%.2f dB\n", r.encoder, speed, psnr)
	}
	w.Flush()
}

func printSpeeds(chosen []encoder, results []result) {
	w := newTable(os.Stdout)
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

// printGoals prints a Markdown table with a row for each goal and a column for each class.
func printGoals(out io.Writer, results []result) {
	w := newTable(out)
	fmt.Fprint(w, "| ours\t| peer\t| goal")
	for _, c := range classes {
		fmt.Fprint(w, "\t| ", c)
	}
	fmt.Fprint(w, "\t|\n", strings.Repeat("| ---\t", 3+len(classes)), "|\n")
	for _, g := range goals {
		if g.cell(results, all) == "" {
			continue
		}
		ours, _ := g.titles()
		fmt.Fprintf(w, "| %s\t| %s\t| %s", ours, g.peer, g)
		for _, c := range classes {
			fmt.Fprint(w, "\t| ", g.cell(results, c))
		}
		fmt.Fprint(w, "\t|\n")
	}
	w.Flush()
	fmt.Fprintf(out, "\nFor alpha and normal maps the goal is within %g dB, at any speed. With alpha, BC1 is BC3 and ETC2 is RGBA.\n", classLoss)
}

func (g goal) String() string {
	switch {
	case g.ratio == 0:
		return "none"
	case g.loss == 0:
		return fmt.Sprintf("%g×, no lower", g.ratio)
	}
	return fmt.Sprintf("%g×, within %g dB", g.ratio, g.loss)
}

// cell gives the ratio of speeds, the gain in PSNR and the verdict, if both sides ran.
func (g goal) cell(results []result, c class) string {
	ours, peer := g.titles()
	speed, psnr, haveOurs := summarise(results, ours, c)
	peerSpeed, peerPSNR, havePeer := summarise(results, peer, c)
	if !haveOurs || !havePeer {
		return ""
	}
	ratio, gain := speed/peerSpeed, psnr-peerPSNR
	met := ratio >= g.ratio && gain >= -g.loss
	if c == alpha || c == normals {
		met = gain >= -classLoss
	}
	figures := fmt.Sprintf("%.2f×, %+.2f dB", ratio, gain)
	switch {
	case g.ratio == 0:
		return figures
	case met:
		return figures + ", met"
	}
	return figures + ", MISSED"
}
