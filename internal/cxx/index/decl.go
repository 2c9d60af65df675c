package index

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/syntax"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Piece is the declarations in the active text of one file.
type Piece struct {
	*preprocess.Piece
	Decls   []*Decl
	TooDeep []int32
	Model   *models.Model // nil for a file of the project

	dialect   *Dialect
	byName    map[name.ID][]*Decl
	usings    func() [][]name.ID // the names after each using directive or declaration
	usersOnce sync.Once
	users     map[name.ID][]*Decl
}

func newPiece(text *preprocess.Piece, of *content) *Piece {
	split := skeleton.Split(text.File, text.Tokens)
	p := &Piece{Piece: text, Model: of.model, dialect: of.dialect, TooDeep: split.TooDeep, byName: make(map[name.ID][]*Decl, len(split.Decls))}
	p.usings = usingsOf(p)
	classes := map[*skeleton.Decl]*Decl{}
	for _, o := range split.Decls {
		d := &Decl{Decl: o, Class: classes[o.Owner], Piece: p}
		if earlier := p.byName[o.Name]; len(earlier) > 0 && earlier[len(earlier)-1].Start == o.Start {
			d.nth = earlier[len(earlier)-1].nth + 1
		}
		if o.Kind == skeleton.Class {
			classes[o] = d
		}
		if d.Class != nil {
			d.Class.Members = append(d.Class.Members, d)
		}
		p.Decls, p.byName[o.Name] = append(p.Decls, d), append(p.byName[o.Name], d)
	}
	return p
}

// usersOf returns the declarations that mention a name.
func (p *Piece) usersOf(id name.ID) []*Decl {
	p.usersOnce.Do(func() {
		p.users = map[name.ID][]*Decl{}
		for _, d := range p.Decls {
			if d.Kind != skeleton.Prototype && d.Kind != skeleton.Enumerator && (d.Kind != skeleton.Function || d.RunsOnHost()) {
				for _, mention := range d.Mentions() {
					p.users[mention] = append(p.users[mention], d)
				}
			}
		}
	})
	return p.users[id]
}

// Decl is a declaration whose parts are parsed when they are first asked for.
type Decl struct {
	*skeleton.Decl
	Piece   *Piece
	Class   *Decl // the class in whose braces it stands
	Members []*Decl
	nth     int32
	title   atomic.Uint32 // a name.ID

	mentionsOnce, headOnce sync.Once

	mentions []name.ID
	usages   []usage // of each mention
	signals  bool
	head     head

	codeMu  sync.Mutex
	code    weak.Pointer[ir.Function]
	kept    *ir.Function
	asked   int
	failure error
}

// head is all that is parsed of a declaration besides a function's body.
type head struct {
	signature      *ir.Function
	variable       *ir.Var
	bases          []*ir.Type
	defaults       []ir.TemplateArg
	specialization []ir.TemplateArg
	ownerArguments []ir.TemplateArg
}

// Place identifies a declaration across the ways in which its file is expanded.
type Place struct {
	File  *source.File
	Start int32
	Name  name.ID
	Nth   int32 // one use of a macro can declare several overloads
}

// Place returns where the declaration stands.
func (d *Decl) Place() Place { return Place{d.File, d.Start, d.Name, d.nth} }

// ClassName returns the last name of the declaration's scope, which for a member is its class.
func (d *Decl) ClassName() name.ID {
	if len(d.Scope) == 0 {
		return 0
	}
	return d.Scope[len(d.Scope)-1]
}

// MembersNamed returns the members of a class that have a name.
func (d *Decl) MembersNamed(id name.ID) []*Decl {
	var members []*Decl
	for _, member := range d.Piece.byName[id] {
		if member.Class == d {
			members = append(members, member)
		}
	}
	return members
}

// Mentions returns the distinct identifiers in a function's code, a class's bases, or any other declaration.
func (d *Decl) Mentions() []name.ID {
	d.mentionsOnce.Do(func() {
		parts := [][]token.Token{d.Tokens}
		switch d.Kind {
		case skeleton.Function:
			parts = [][]token.Token{d.Params, d.Inits, d.Body}
		case skeleton.Class:
			parts = d.Bases
		}
		seen := map[name.ID]int{}
		for _, part := range parts {
			for i, t := range part {
				if t.Kind != token.Ident {
					d.signals = d.signals || token.OpensLaunch(part, i) > 0
					continue
				}
				at, known := seen[t.Text]
				if !known {
					at, seen[t.Text] = len(d.mentions), len(d.mentions)
					d.mentions, d.usages = append(d.mentions, t.Text), append(d.usages, 0)
					d.signals = d.signals || d.Piece.dialect.signals(t.Text)
				}
				d.usages[at] |= usageAt(part, i)
			}
		}
	})
	return d.mentions
}

// usage is a set of the ways in which a name is written.
type usage uint8

const (
	plainly usage = 1 << iota
	asFunction
	asMethod
)

func usageAt(tokens []token.Token, i int) usage {
	before, after := token.At(tokens, i-1).Kind, token.At(tokens, i+1).Kind
	member := before == '.' || before == token.Arrow || token.At(tokens, i-1).Is("template")
	switch called := after == '(' || after == '<'; {
	case called && member:
		return asMethod
	case before == token.Scope && (token.At(tokens, i-2).Is("std") || !called && token.At(tokens, i-2).Kind == '>'):
		return 0 // std::forward or trait<T>::value, whatever the project has of that name
	case called, before == token.Scope:
		return asFunction
	case member:
		return 0
	}
	return plainly
}

// mayCall reports whether a name that is written in these ways can be a call of a function, or its address.
func (u usage) mayCall(method bool) bool {
	if method {
		return u&(asFunction|asMethod) != 0
	}
	return u&(asFunction|plainly) != 0
}

func (d *Decl) usageOf(id name.ID) usage { return d.usages[slices.Index(d.Mentions(), id)] }

func (d *Decl) parsed() *head {
	d.headOnce.Do(func() {
		switch d.Kind {
		case skeleton.Function, skeleton.Prototype:
			d.head.signature = syntax.Signature(d.Decl)
		case skeleton.Variable, skeleton.Alias:
			d.head.variable = syntax.Variable(d.Decl)
		case skeleton.Enumerator:
			d.head.variable = &ir.Var{Init: &ir.Int{}}
			if len(d.Tokens) > 0 {
				d.head.variable.Init = syntax.Expr(d.File, d.Tokens)
			}
		case skeleton.Class:
			for _, base := range d.Bases {
				d.head.bases = append(d.head.bases, syntax.Type(d.File, base))
			}
		}
		for _, param := range d.Template {
			d.head.defaults = append(d.head.defaults, d.templateArg(param.Default))
		}
		for _, arg := range token.SplitCommas(d.Specialization) {
			d.head.specialization = append(d.head.specialization, d.templateArg(arg))
		}
		for _, arg := range token.SplitCommas(d.OwnerArguments) {
			d.head.ownerArguments = append(d.head.ownerArguments, d.templateArg(arg))
		}
	})
	return &d.head
}

func (d *Decl) templateArg(tokens []token.Token) ir.TemplateArg {
	if len(tokens) == 0 {
		return ir.TemplateArg{}
	}
	if !tokens[0].Is("true") && !tokens[0].Is("false") {
		if t := syntax.Type(d.File, tokens); t != nil {
			return ir.TemplateArg{Type: t}
		}
	}
	return ir.TemplateArg{Expr: syntax.Expr(d.File, tokens)}
}

// Signature returns a function's or prototype's parameters and result.
func (d *Decl) Signature() *ir.Function { return d.parsed().signature }

// Variable returns a variable's type and initializer, an alias's type, or an enumerator's last stated value.
// It is nil after a syntax error.
func (d *Decl) Variable() *ir.Var { return d.parsed().variable }

// BaseTypes returns a class's bases. One that did not parse is nil.
func (d *Decl) BaseTypes() []*ir.Type { return d.parsed().bases }

// TemplateDefaults returns the default of each template parameter, which is empty where there is none.
func (d *Decl) TemplateDefaults() []ir.TemplateArg { return d.parsed().defaults }

// SpecializedFor returns the template arguments of a specialization.
func (d *Decl) SpecializedFor() []ir.TemplateArg { return d.parsed().specialization }

// DefinedFor returns the template arguments of the class, for a method that is defined outside it.
func (d *Decl) DefinedFor() []ir.TemplateArg { return d.parsed().ownerArguments }

// keptAfter is how often a function's tree is asked for before it is kept for good.
const keptAfter = 2

// Code returns a function with its body. The error says why it cannot be analysed.
// The tree stays the same only for as long as the caller holds on to it.
func (d *Decl) Code() (*ir.Function, error) {
	d.codeMu.Lock()
	defer d.codeMu.Unlock()
	code := d.code.Value()
	if code == nil && d.failure == nil {
		code, d.failure = syntax.Function(d.Decl, d.Signature())
		d.code = weak.Make(code)
	}
	// Most functions serve one root. Keeping all their trees would make the collector the largest cost.
	if d.asked++; d.asked > keptAfter {
		d.kept = code
	}
	return code, d.failure
}

// Title names a function for users, with its class if it has one.
func (d *Decl) Title() string {
	if d.title.Load() == 0 {
		d.title.Store(uint32(name.Of(d.spellTitle())))
	}
	return name.ID(d.title.Load()).String()
}

func (d *Decl) spellTitle() string {
	title := d.Name.String()
	if d.Role == skeleton.Destructor {
		title = "~" + title
	}
	qualified := slices.ContainsFunc(d.Tokens[:min(len(d.Tokens), len(d.Result)+8)], func(t token.Token) bool {
		return t.Start < d.Start && t.Text == d.ClassName()
	})
	if d.Class != nil || qualified {
		title = d.ClassName().String() + "::" + title
	}
	return title
}

// compare orders declarations by their place.
func compare(a, b *Decl) int {
	if a.File != b.File {
		return strings.Compare(a.File.Path, b.File.Path)
	}
	if a.Start != b.Start {
		return int(a.Start - b.Start)
	}
	return strings.Compare(a.Name.String(), b.Name.String())
}

// FunctionAt returns the title of the function that holds a span, or "".
func (p *Piece) FunctionAt(span source.Span) string {
	for _, d := range p.Decls {
		if d.Kind == skeleton.Function && d.Span().Contains(span) {
			return d.Title()
		}
	}
	return ""
}
