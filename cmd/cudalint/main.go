// Command cudalint finds stream and copy bugs in CUDA host code, without building it.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/cudalint/cudalint/internal/ui/cli"
)

func main() {
	// A closed pipe then fails the write, and the exit code stays one of the documented three.
	signal.Ignore(syscall.SIGPIPE)
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		startCollector()
	}
	command := cli.Command{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(command.Main(os.Args[1:]))
}
