package main

import "github.com/spf13/cobra"

func (a *app) pakVerb() *cobra.Command {
	return &cobra.Command{Use: "pak"}
}
