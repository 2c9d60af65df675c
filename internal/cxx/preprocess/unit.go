// Package preprocess follows includes, evaluates #if and expands macros as the host or the device pass of a compiler would.
// Tokens keep their places in the source, and a header is expanded once for each set of macros that it reads.
package preprocess

import (
	"encoding/binary"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// ParallelMarker is the identifier that stands for "#pragma omp parallel".
const ParallelMarker = "__cudalint_parallel"

// Include is an #include's operand.
type Include struct {
	Name   string
	Angled bool
}

// Files finds and loads files. It returns nil for a file that is missing, which is normal.
type Files interface {
	Resolve(from string, include Include, dirs []string) *File
}

// Piece is the active, expanded text of one file. Units that expand a file alike share its piece.
type Piece struct {
	File   *source.File
	Tokens []token.Token
	Uses   []MacroUse

	parts []*expansion
}

// Unit is a translation unit.
type Unit struct {
	Pieces          []*Piece // each after the ones that it includes
	Files           []*File  // as often as each was entered
	PerThreadStream bool
	TestsPass       bool // some #if asks which pass this is, so the device pass may differ
	Skips           []finding.Skip
}

// Preprocessor makes units. It is safe for concurrent use.
type Preprocessor struct {
	Toolchain

	flagMacros sync.Map // MacroFlag to *Macro, so that equal flags give equal definitions
}

var macroTables = sync.Pool{New: func() any { return new(macroTable) }}

type walker struct {
	*Preprocessor
	files   Files
	flags   Flags
	unit    *Unit
	macros  *macroTable
	once    map[*File]bool
	added   map[*Piece]bool
	depth   int
	entered int
	spent   int // towards limit.UnitTokens
}

// Unit preprocesses main.
func (p *Preprocessor) Unit(files Files, main *File, flags Flags) *Unit {
	macros, _ := macroTables.Get().(*macroTable)
	defer func() { macros.reset(); macroTables.Put(macros) }()
	w := walker{Preprocessor: p, files: files, flags: flags, unit: &Unit{}, macros: macros, once: map[*File]bool{}, added: map[*Piece]bool{}}
	hostOnly := slices.Contains(p.HostExtensions, strings.ToLower(filepath.Ext(main.Source.Path)))
	offloads := flags.CUDA || !hostOnly
	w.apply(p.Macros)
	if offloads {
		w.apply(p.OffloadMacros)
	}
	if flags.DevicePass {
		w.apply(p.DeviceMacros)
	}
	w.apply(flags.Macros)
	perThread := flags.PerThreadStream || macros.get(p.PerThreadMacro) != nil
	for _, forced := range flags.ForcedIncludes {
		w.force(forced)
	}
	w.add(w.walk(main))
	// nvcc includes the runtime's header before the first line, so there a #define comes too late.
	w.unit.PerThreadStream = perThread || !offloads && macros.get(p.PerThreadMacro) != nil
	return w.unit
}

func (w *walker) force(forced Forced) {
	f := w.files.Resolve(forced.From(), Include{Name: forced.Name}, w.flags.IncludeDirs)
	if f == nil {
		return
	}
	before := len(w.unit.Pieces)
	if w.add(w.walk(f)); forced.MacrosOnly {
		for _, piece := range w.unit.Pieces[before:] {
			delete(w.added, piece)
		}
		w.unit.Pieces = w.unit.Pieces[:before]
	}
}

func (w *walker) apply(flags []MacroFlag) {
	for _, flag := range flags {
		cached, ok := w.flagMacros.Load(flag)
		if !ok {
			cached, _ = w.flagMacros.LoadOrStore(flag, parseMacro(nil, token.LexLine(flag.Name+" "+flag.Value)))
		}
		if m, _ := cached.(*Macro); m != nil && flag.Undefine {
			w.macros.set(m.Name, nil)
		} else if m != nil {
			w.macros.set(m.Name, m)
		}
	}
}

func (w *walker) add(p *Piece) {
	if len(p.Tokens) > 0 && !w.added[p] {
		w.added[p] = true
		w.unit.Pieces = append(w.unit.Pieces, p)
	}
}

func (w *walker) skip(f *File, offset int32, reason string) {
	skip := finding.Skip{Path: f.Source.Path, Line: f.Source.LineOf(int(offset)), Reason: reason}
	const mostReported = 20
	if len(w.unit.Skips) < mostReported && !slices.Contains(w.unit.Skips, skip) {
		w.unit.Skips = append(w.unit.Skips, skip)
	}
}

// run is a stretch of active text: tokens[from:to], or the marker of a parallel region if from is negative.
type run struct{ from, to int }

func (w *walker) walk(f *File) *Piece {
	w.unit.Files = append(w.unit.Files, f)
	for _, u := range f.unclosed {
		w.skip(f, u.offset, u.reason)
	}
	var parts []*expansion
	var pending []run
	flush := func() {
		if len(pending) > 0 {
			parts, pending = append(parts, w.expand(f, pending)), pending[:0]
		}
	}
	from := 0
	for i := 0; i < len(f.directives); i++ {
		d := &f.directives[i]
		w.spent++
		if from < d.Before {
			pending = append(pending, run{from, d.Before})
		}
		switch d.kind {
		case ifDirective:
			i = w.chooseArm(f, i)
		case elifDirective, elseDirective:
			for i < len(f.directives) && f.directives[i].kind != endifDirective {
				i = f.directives[i].next
			}
		case defineDirective:
			flush()
			w.macros.set(d.macro.Name, d.macro)
		case undefDirective:
			flush()
			w.macros.set(token.At(d.Tokens, 1).Text, nil)
		case includeDirective:
			flush()
			if spliced := w.include(f, d); spliced != nil {
				parts = append(parts, spliced)
			}
		case onceDirective:
			w.once[f] = true
		case parallelDirective:
			pending = append(pending, run{-1, int(d.Start)})
		}
		if from = f.length; i < len(f.directives) {
			from = f.directives[i].Before
		}
	}
	if from < f.length {
		pending = append(pending, run{from, f.length})
	}
	flush()
	return f.piece(parts)
}

// chooseArm returns the directive after which the text is active again.
func (w *walker) chooseArm(f *File, i int) int {
	for ; i < len(f.directives); i = f.directives[i].next {
		if d := &f.directives[i]; d.kind == elseDirective || d.kind == endifDirective || w.holds(f, d) {
			break
		}
	}
	return i
}

// ParseInclude reads what follows #include.
func ParseInclude(text []byte) (Include, bool) {
	rest := strings.TrimLeft(string(text), " \t")
	if rest == "" || rest[0] != '"' && rest[0] != '<' {
		return Include{}, false
	}
	end := strings.IndexAny(rest[1:], `">`)
	return Include{Name: strings.ReplaceAll(rest[1:1+max(end, 0)], `\`, "/"), Angled: rest[0] == '<'}, end > 0
}

// include enters a file, and returns its text if that belongs in the middle of the includer's.
func (w *walker) include(f *File, d *directive) *expansion {
	if len(d.Tokens) < 2 {
		return nil
	}
	operand, text := d.Tokens[1], f.Source.Text[:d.End]
	if m := w.macros.get(operand.Text); m != nil && m.file != nil && len(m.Body) > 0 {
		operand, text = m.Body[0], m.file.Text[:m.Body[len(m.Body)-1].End()]
	}
	include, ok := ParseInclude(text[operand.Start:])
	if !ok {
		return nil
	}
	target := w.files.Resolve(f.Source.Path, include, w.flags.IncludeDirs)
	switch w.entered++; {
	case target == nil || w.once[target]:
		return nil
	case w.depth >= limit.IncludeDepth:
		w.skip(f, d.Start, "include skipped: "+limit.Exceeded("nested includes", limit.IncludeDepth))
		w.once[target] = true
		return nil
	case w.entered > limit.Includes:
		w.skip(f, d.Start, "include skipped: "+limit.Exceeded("includes in one translation unit", limit.Includes))
		return nil
	case w.spent > limit.UnitTokens:
		w.skip(f, d.Start, "include skipped: "+overUnitTokens)
		return nil
	}
	w.depth++
	piece := w.walk(target)
	w.depth--
	if !d.nested {
		w.add(piece)
		return nil
	}
	if target.spliced.Store(true); len(piece.Tokens) > limit.MacroTokens {
		w.skip(f, d.Start, "include skipped: "+limit.Exceeded("tokens included within braces", limit.MacroTokens))
		return nil
	}
	w.spent += len(piece.Tokens)
	spliced := &expansion{tokens: slices.Clone(piece.Tokens), uses: []MacroUse{{d.Start, target.Source}}}
	for i := range spliced.tokens {
		t := &spliced.tokens[i]
		t.Start, t.Length, t.Flags = d.Start, uint16(d.End-d.Start), t.Flags&^token.Margin|token.FromMacro
	}
	return spliced
}

func (w *walker) expand(f *File, runs []run) *expansion {
	if w.spent > limit.UnitTokens {
		w.skip(f, f.text(runs)[0].Start, "macros left unexpanded: "+overUnitTokens)
		return &expansion{tokens: f.text(runs)}
	}
	var key []byte
	for _, r := range runs {
		key = binary.AppendVarint(binary.AppendVarint(key, int64(r.from)), int64(r.to))
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.expansions[string(key)]
	at := slices.IndexFunc(known, func(x *expansion) bool {
		return !slices.ContainsFunc(x.reads, func(b binding) bool { return w.macros.get(b.name) != b.macro })
	})
	if at < 0 {
		e := expander{macros: w.macros, file: f.Source, result: &expansion{}, read: map[name.ID]bool{}}
		e.run(f.text(runs))
		// Defined names first: they are the ones most likely to differ in the next unit.
		slices.SortStableFunc(e.result.reads, func(a, b binding) int { return rank(a) - rank(b) })
		if f.expansions == nil {
			f.expansions = map[string][]*expansion{}
		}
		at, known = len(known), append(known, e.result)
		f.expansions[string(key)] = known
	}
	w.account(f, known[at])
	return known[at]
}

var (
	overUnitTokens  = limit.Exceeded("tokens in one translation unit", limit.UnitTokens)
	overMacroTokens = limit.Exceeded("tokens from one macro", limit.MacroTokens) + fmt.Sprintf(" or %d nested uses", limit.Nesting)
)

// account charges an expansion to the unit, whichever unit first made it, and reports what it left out.
func (w *walker) account(f *File, x *expansion) {
	w.spent += len(x.tokens) + x.cost
	reason := overMacroTokens
	if w.spent > limit.UnitTokens {
		reason = overUnitTokens
	}
	for _, offset := range x.overflow {
		w.skip(f, offset, "macro left unexpanded: "+reason)
	}
}

func rank(b binding) int {
	if b.macro == nil {
		return 1
	}
	return 0
}

func (f *File) text(runs []run) []token.Token {
	if f.tokens == nil {
		f.tokens = token.Lex(f.Source.Text).Tokens
	}
	if len(runs) == 1 && runs[0].from >= 0 {
		return f.tokens[runs[0].from:runs[0].to]
	}
	var text []token.Token
	for _, r := range runs {
		if r.from < 0 {
			text = append(text, token.Token{Start: int32(r.to)}.As(token.Ident, ParallelMarker))
		} else {
			text = append(text, f.tokens[r.from:r.to]...)
		}
	}
	return text
}

func (f *File) piece(parts []*expansion) *Piece {
	f.mu.Lock()
	defer f.mu.Unlock()
	same := func(a, b *expansion) bool {
		return a == b || slices.Equal(a.tokens, b.tokens) && slices.Equal(a.uses, b.uses)
	}
	for _, p := range f.pieces {
		if slices.EqualFunc(p.parts, parts, same) {
			return p
		}
	}
	p := &Piece{File: f.Source, parts: parts}
	size := 0
	for _, part := range parts {
		p.Tokens, p.Uses, size = part.tokens, append(p.Uses, part.uses...), size+len(part.tokens)
	}
	if len(parts) > 1 {
		p.Tokens = make([]token.Token, 0, size)
		for _, part := range parts {
			p.Tokens = append(p.Tokens, part.tokens...)
			// The part's own copy is no longer needed.
			part.tokens = p.Tokens[len(p.Tokens)-len(part.tokens):]
		}
	}
	// Most files are expanded in one way only, and tokens are most of a run's memory.
	if f.pieces = append(f.pieces, p); len(f.pieces) == 1 && size > 0 {
		f.tokens = nil
	}
	return p
}
