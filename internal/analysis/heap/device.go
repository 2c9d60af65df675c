package heap

import (
	"bytes"
	"unicode"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

const (
	MostAccesses    = 64
	MostKernelSteps = 3000 // for one launch
)

// DeviceRun collects the memory that device code, or a host callback, uses.
type DeviceRun struct {
	Accesses      []graph.Access
	Blocks        []*Block // of each access
	Builtins      map[name.ID]Value
	axes          []linear.Term // the indexes that guards compare with a bound
	tests         []indexTest
	LastHostBlock int
	HostGuard     cond.Cond
	Steps         int
	Partial       bool
	OnHost        bool
	Waited        bool // it may have waited for the kernel ahead of it
	Triggered     bool // it has let the next kernel start
}

// KernelTooLong ends a kernel's run, which keeps the accesses found so far.
type KernelTooLong struct{}

func (k *DeviceRun) Step() {
	if k.Steps++; k.Steps > MostKernelSteps {
		panic(KernelTooLong{})
	}
}

func (k *DeviceRun) Add(a graph.Access, b *Block) {
	if !k.Waited {
		a.Early = a.Mode
	}
	if k.Triggered {
		a.Late = a.Mode
	}
	for i := range k.Accesses {
		if old := &k.Accesses[i]; old.Buffer == a.Buffer && old.Shape == a.Shape && old.Stride == a.Stride && old.LateStart == a.LateStart && old.Thinned == a.Thinned && old.Start.Equal(a.Start) &&
			old.Size.Known == a.Size.Known && old.Size.Term.Equal(a.Size.Term) && (old.Mode == graph.Maybe) == (a.Mode == graph.Maybe) {
			old.Mode, old.Early, old.Late = old.Mode|a.Mode, old.Early|a.Early, old.Late|a.Late
			return
		}
	}
	if len(k.Accesses) == MostAccesses {
		k.Partial = true
		return
	}
	k.Accesses, k.Blocks = append(k.Accesses, a), append(k.Blocks, b)
}

// NoteUnread is told the text of code that is not modelled. Inline PTX can do what the calls of a dependent launch do,
// and so can a macro that hides it.
func (k *DeviceRun) NoteUnread(text []byte) {
	if bytes.Contains(text, []byte("griddepcontrol.launch_dependents")) {
		k.Triggered = true
	} else if len(text) > 0 && (text[0] == '_' || unicode.IsLetter(rune(text[0]))) {
		k.Waited = true
	}
}
