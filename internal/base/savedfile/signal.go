package savedfile

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// exitStopped is the exit code where a process cannot signal itself. Shells give it for an interrupt.
const exitStopped = 130

// deferSignals holds back the signals that stop a process, until the function that it returns is called.
func deferSignals() (resume func()) {
	held := make(chan os.Signal, 1)
	for _, stop := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT} {
		if !signal.Ignored(stop) {
			signal.Notify(held, stop)
		}
	}
	return func() {
		signal.Stop(held)
		if len(held) == 0 {
			return
		}
		self, err := os.FindProcess(os.Getpid())
		if err != nil || self.Signal(<-held) != nil {
			os.Exit(exitStopped)
		}
		time.Sleep(time.Second) // another thread may take the signal, and this one must not exit as if all were well
	}
}
