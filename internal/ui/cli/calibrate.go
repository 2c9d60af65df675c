package cli

import (
	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

const calibrateExample = `  cudalint calibrate -o calibrate.cu
  nvcc -O2 -arch=native calibrate.cu -o calibrate && ./calibrate > device.toml
  cudalint --device device.toml`

func (c *Command) calibrateCommand() *cobra.Command {
	var output string
	cmd := &cobra.Command{
		Use:     "calibrate",
		Short:   "Write the CUDA program that measures a device profile",
		Example: calibrateExample,
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return c.emit(output, []byte(overlap.CalibrationProgram)) },
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the program to `FILE`")
	return cmd
}
