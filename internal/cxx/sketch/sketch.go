// Package sketch holds what a pass over a file's bytes tells of its conditional compilation:
// enough to choose a project's macros before any file is preprocessed.
package sketch

import (
	"bytes"
	"slices"

	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Marks is what a word says about the code around it.
type Marks uint8

// The marks.
const (
	Call     Marks = 1 << iota // it can reach the device
	Work                       // it moves data or computes there
	Kernel                     // it declares a kernel
	Reserved                   // only the platform defines it, so any other definition is a stand-in
	Native                     // it belongs to the preferred back end alone
	Foreign                    // it belongs to the other one alone
)

// Tally counts the marked words and the function bodies in some text.
type Tally struct{ Calls, Work, Kernels, Native, Foreign, Functions int32 }

// Add adds another tally.
func (t *Tally) Add(more Tally) {
	*t = Tally{t.Calls + more.Calls, t.Work + more.Work, t.Kernels + more.Kernels, t.Native + more.Native, t.Foreign + more.Foreign, t.Functions + more.Functions}
}

// Arm is the text between two directives of an #if group, without the groups within it.
type Arm struct {
	Tally
	Condition string // as an #if would spell it; empty for #else
	Parent    int32
	Previous  int32 // the arm before it in its group, or 0
	Refuses   bool  // it holds an #error
	StandsIn  bool  // it defines a reserved name
}

// Define is a #define.
type Define struct {
	Name, Body string // Body is empty for a function-like macro, and for one too long to be a number
	Arm        int32
	Before     int32 // the number of arms that have started by then
}

// Include is an #include.
type Include struct {
	preprocess.Include
	Arm int32
}

// File is a file's sketch. It holds no offset, so most edits leave it equal.
type File struct {
	Path     string
	Compiled bool  // it is a translation unit, rather than a header
	Program  bool  // it defines main
	Arms     []Arm // in the order of their starts; the first is the text outside all groups
	Defines  []Define
	Includes []Include
}

// Equal reports whether two sketches say the same.
func (f *File) Equal(g *File) bool {
	return f == g || f.Path == g.Path && f.Program == g.Program &&
		slices.Equal(f.Arms, g.Arms) && slices.Equal(f.Defines, g.Defines) && slices.Equal(f.Includes, g.Includes)
}

// Total returns the tally of all arms.
func (f *File) Total() (total Tally) {
	for i := range f.Arms {
		total.Add(f.Arms[i].Tally)
	}
	return total
}

// Builder makes a sketch from what a scanner meets, in order.
type Builder struct {
	*File
	marksOf  func(word []byte) Marks
	template bool
	current  int32
}

// NewBuilder starts a file's sketch.
func NewBuilder(path string, marksOf func(word []byte) Marks) Builder {
	return Builder{File: &File{Path: path, Arms: make([]Arm, 1, 2)}, marksOf: marksOf, template: preprocess.Generated(path) != ""}
}

// Word counts a word that has marks.
func (b *Builder) Word(marks Marks) {
	has := func(m Marks) int32 { return int32(min(marks&m, 1)) }
	b.Arms[b.current].Add(Tally{Calls: has(Call), Work: has(Work), Kernels: has(Kernel), Native: has(Native), Foreign: has(Foreign)})
}

// Function counts the body of a function whose name has the given marks.
func (b *Builder) Function(marks Marks) {
	arm := &b.Arms[b.current]
	arm.Functions++
	arm.StandsIn = arm.StandsIn || marks&Reserved != 0
}

// Directive reads the directive whose # is at text[at], if one starts there.
func (b *Builder) Directive(text []byte, at int) {
	if !startsLine(text, at) {
		return
	}
	word, rest := cutWord(logicalLine(text[at+1:]))
	switch string(word) {
	case "if", "ifdef", "ifndef":
		b.start(Arm{Condition: condition(word, rest), Parent: b.current})
	case "elif", "elifdef", "elifndef", "else":
		if b.current != 0 {
			b.start(Arm{Condition: condition(word, rest), Parent: b.Arms[b.current].Parent, Previous: b.current})
		}
	case "endif":
		b.current = b.Arms[b.current].Parent
	case "define":
		b.define(rest)
	case "error":
		b.Arms[b.current].Refuses = true
	case "include", "include_next", "import":
		if include, ok := preprocess.ParseInclude(rest); ok {
			b.Includes = append(b.Includes, Include{include, b.current})
		}
	}
}

func (b *Builder) start(arm Arm) {
	b.current, b.Arms = int32(len(b.Arms)), append(b.Arms, arm)
}

// longestBody is more than a macro that stands for a number or a condition needs.
const longestBody = 160

func (b *Builder) define(text []byte) {
	macro, body := cutWord(text)
	if len(macro) == 0 || b.template && preprocess.HasPlaceholder(body) {
		return
	}
	if b.marksOf(macro)&(Reserved|Kernel) != 0 {
		b.Arms[b.current].StandsIn = true
	}
	if len(body) > longestBody || bytes.HasPrefix(body, []byte("(")) {
		body = nil
	}
	both := string(text[len(text)-len(bytes.TrimLeft(text, " \t")):][:len(macro)+len(body)])
	b.Defines = append(b.Defines, Define{both[:len(macro)], both[len(macro):], b.current, int32(len(b.Arms))})
}

func condition(word, rest []byte) string {
	macro, _ := cutWord(rest)
	switch {
	case string(word) == "else":
		return ""
	case bytes.HasSuffix(word, []byte("ndef")):
		return "!defined " + string(macro)
	case bytes.HasSuffix(word, []byte("def")):
		return "defined " + string(macro)
	}
	return " " + string(rest)
}

func cutWord(text []byte) (word, rest []byte) {
	text = bytes.TrimLeft(text, " \t")
	end := 0
	for end < len(text) && token.IsWordByte(text[end]) {
		end++
	}
	return text[:end], text[end:]
}

// startsLine tells a directive from the # operator of a macro's body.
func startsLine(text []byte, at int) bool {
	before := bytes.TrimRight(text[:at], " \t\f\ufeff\u00a0\u200b\u3000")
	if len(before) == 0 || bytes.HasSuffix(before, []byte("*/")) {
		return true
	}
	line, ended := bytes.CutSuffix(before, []byte("\n"))
	line, returned := bytes.CutSuffix(line, []byte("\r"))
	return (ended || returned) && !bytes.HasSuffix(line, []byte(`\`))
}

// logicalLine returns the text up to the first line end that no backslash precedes.
func logicalLine(text []byte) []byte {
	for i, c := range text {
		if c != '\n' && c != '\r' || c == '\n' && i > 0 && text[i-1] == '\r' {
			continue
		}
		if !bytes.HasSuffix(bytes.TrimRight(text[:i], " \t"), []byte(`\`)) {
			return text[:i]
		}
	}
	return text
}
