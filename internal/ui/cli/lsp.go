package cli

import (
	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/ui/lsp"
)

func (c *Command) lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lsp",
		Short: "Serve findings and fixes to an editor, on standard input and output",
		Args:  cobra.NoArgs,
	}
	options := c.projectFlags(cmd)
	c.selectionFlags(cmd, &options.Settings)
	cmd.Flags().Bool("stdio", true, "has no effect; some editors pass it")
	cmd.RunE = func(*cobra.Command, []string) error { return lsp.Serve(c.Stdin, c.Stdout, *options) }
	return cmd
}
