package preprocess

// Flags is what a compiler's command line says about a translation unit.
type Flags struct {
	Macros          []MacroFlag // in command-line order
	IncludeDirs     []string    // absolute
	ForcedIncludes  []string    // absolute
	PerThreadStream bool        // --default-stream per-thread
	CUDA            bool        // it is compiled as CUDA whatever its extension
}

// MacroFlag is one -D or -U.
type MacroFlag struct {
	Name     string // with its parameter list, if it has one
	Value    string
	Undefine bool
}
