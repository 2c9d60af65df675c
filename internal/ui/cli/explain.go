package cli

import (
	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/ui/rulepage"
	"github.com/cudalint/cudalint/rules"
)

func (c *Command) explainCommand() *cobra.Command {
	var ids []string
	for _, r := range rules.All() {
		ids = append(ids, r.ID)
	}
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Show one rule's page, or list the rules",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: ids,
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return c.emit("", []byte(rulepage.List()))
			}
			rule := rules.ByID(args[0])
			if rule == nil {
				return suggest.Unknown("rule", args[0], ids)
			}
			return c.emit("", []byte(rulepage.Text(rule)))
		},
	}
}
