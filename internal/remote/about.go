package remote

import (
	"context"
	"time"
)

// About is what a transport cannot see of the action that a call serves, having only its digest.
type About struct {
	Kind, Target string   // for the server's own reports
	Outputs      []string // as the Command has them: the server may send small ones with the result
	// Timeout is the Action's. Not every farm keeps to it, so Execute gives up soon after.
	Timeout time.Duration
}

type aboutKey struct{}

// WithAbout returns a context for the calls of one action.
func WithAbout(ctx context.Context, about About) context.Context {
	return context.WithValue(ctx, aboutKey{}, about)
}

// AboutOf returns what WithAbout was given, if anything.
func AboutOf(ctx context.Context) About {
	about, _ := ctx.Value(aboutKey{}).(About)
	return about
}
