package preprocess

import (
	"path/filepath"

	"github.com/cudalint/cudalint/internal/base/name"
)

// Flags is what a compiler's command line says about a translation unit.
type Flags struct {
	Macros          []MacroFlag // in command-line order
	IncludeDirs     []string    // absolute
	ForcedIncludes  []Forced
	PerThreadStream bool // --default-stream per-thread
	CUDA            bool // it is compiled as CUDA whatever its extension
	DevicePass      bool
	Complete        bool // they are the build's own, so no macro needs to be assumed

	// Assumed holds macros that only #if sees, and only while nothing has defined or undefined them.
	// In code, such a name may well be something else.
	Assumed map[name.ID]int64
}

// MacroFlag is one -D or -U.
type MacroFlag struct {
	Name     string // with its parameter list, if it has one
	Value    string
	Undefine bool
}

// Forced is a header that is read before the first line.
type Forced struct {
	Dir        string // where the compiler runs, which is searched before the include path
	Name       string
	MacrosOnly bool // -imacros
}

// From returns the file that the header is taken to be included from.
func (f Forced) From() string { return filepath.Join(f.Dir, "<command line>") }

// Toolchain is what the compilers set and supply by themselves.
type Toolchain struct {
	Macros        []MacroFlag // in every unit
	OffloadMacros []MacroFlag // in a unit that may hold kernels
	DeviceMacros  []MacroFlag // in the device pass over such a unit

	HostExtensions []string // of the files that are for the host compiler
	PerThreadMacro name.ID
	Ships          func(firstWord string) bool // whether a header such as <cuda.h> is installed
}
