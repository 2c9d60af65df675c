package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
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
		RunE:    func(*cobra.Command, []string) error { return c.emitCalibration(output) },
	}
	cmd.Flags().StringVarP(&output, "output", "o", "", "write the program to `FILE`")
	return cmd
}

// emitCalibration writes over a source only if that is empty, or is the same program from any release.
func (c *Command) emitCalibration(file string) error {
	old, err := savedfile.Read(discover.Absolute(c.Dir, file))
	title, _, _ := strings.Cut(overlap.CalibrationProgram, "\n")
	if err == nil && (len(old) == 0 || strings.HasPrefix(string(savedfile.Text(old)), title)) {
		return c.write(file, []byte(overlap.CalibrationProgram))
	}
	return c.emit(file, []byte(overlap.CalibrationProgram))
}
