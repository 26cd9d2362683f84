package remote

import "context"

// About is what a server is told of the action that a call serves. None of it changes an answer.
type About struct {
	Kind, Target string   // for the server's own reports
	Outputs      []string // as the Command has them: the server may send small ones with the result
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
