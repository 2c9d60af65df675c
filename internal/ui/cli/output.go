package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// checkOutput refuses to replace a file that cudalint reads, as `-o *.cu` would. inputs are those named on the command line.
func (c *Command) checkOutput(file string, inputs ...string) error {
	path := discover.Resolve(discover.Absolute(c.Dir, file))
	info, _ := os.Stat(path)
	if file == "" || file == "-" || info == nil || !info.Mode().IsRegular() {
		return nil
	}
	isNamed := slices.ContainsFunc(inputs, func(input string) bool {
		other, err := os.Stat(discover.Absolute(c.Dir, input))
		return err == nil && os.SameFile(info, other)
	})
	var what string
	switch {
	case discover.IsCode(file) || discover.IsCode(path):
		what = "a source file"
	case isNamed:
		what = "an input of this run"
	default:
		what = settingsIn(path)
	}
	if what == "" {
		return nil
	}
	return fmt.Errorf("%s: this is %s, so it is not overwritten; -o needs the name of a file to write", file, what)
}

// settingsIn says which kind of cudalint's settings a file holds, or returns "".
func settingsIn(path string) string {
	switch filepath.Base(path) {
	case discover.ConfigName:
		return "the configuration"
	case "compile_commands.json":
		return "a compilation database"
	}
	if _, err := baseline.Load(path); err == nil {
		return "a baseline"
	}
	if _, err := overlap.LoadProfile(path); err == nil {
		return "a device profile"
	}
	return ""
}

// emit writes a command's output to the named file, or for "" and "-" to standard output.
func (c *Command) emit(file string, output []byte) error {
	if err := c.checkOutput(file); err != nil {
		return err
	}
	return c.write(file, output)
}

// write is emit for a file that may be replaced, whatever it is.
func (c *Command) write(file string, output []byte) error {
	if file == "" || file == "-" {
		return writeStream(c.Stdout, "standard output", output)
	}
	path := discover.Absolute(c.Dir, file)
	info, err := os.Stat(path)
	if err != nil {
		return savedfile.Replace(path, output)
	}
	// /dev/stdout may lead to a regular file, which the shell still has open.
	for _, stream := range []io.Writer{c.Stdout, c.Stderr} {
		if isOpenAs(stream, info) {
			return writeStream(stream, file, output)
		}
	}
	if !info.Mode().IsRegular() {
		return savedfile.Describe(file, writeDevice(path, output))
	}
	return savedfile.Replace(path, output)
}

// writeDevice writes to a device or a pipe, which has nothing to truncate.
func writeDevice(path string, output []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(output)
	return cmp.Or(err, file.Close())
}

func isOpenAs(stream io.Writer, info os.FileInfo) bool {
	file, ok := stream.(*os.File)
	if !ok {
		return false
	}
	open, err := file.Stat()
	// On Windows pipes, consoles and NUL have no identity, so all count as the same file.
	return err == nil && os.SameFile(open, info) && (runtime.GOOS != "windows" || info.Mode().IsRegular())
}

// writeStream takes it as no error that a reader has closed its pipe, and wants no more.
func writeStream(stream io.Writer, name string, output []byte) error {
	if len(output) == 0 {
		return nil
	}
	if _, err := stream.Write(output); !errors.Is(err, syscall.EPIPE) {
		return savedfile.Describe(name, err)
	}
	return nil
}
