package main

import "github.com/spf13/cobra"

func (a *app) cookVerb() *cobra.Command {
	return &cobra.Command{Use: "cook"}
}
