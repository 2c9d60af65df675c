package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

// variation is how a symbol's value differs between the threads of a kernel, or the turns of a summarized loop.
type variation uint8

const (
	uniform variation = iota
	ranging           // it starts from zero
	wild              // it depends on data
)

type symbolInfo struct {
	variation variation
	limit     graph.Size      // a ranging symbol stays below it
	tests     []cond.Cond     // the comparisons that a ranging symbol is part of
	factors   []linear.Symbol // of a product, sorted
	operator  string          // what it was derived by, from left and right
	left      linear.Term
	right     linear.Term
	namedAs   derivation // of a constant that is the same in every run
	sample    int64      // the value that loops take it to have
	sampled   bool
	sliced    bool      // it is a size that 64 KB bounds
	clock     *graph.Op // the reading that it derives from
	origin    *block    // where it was first read
	literal   bool      // it is the address of a string literal, which no other symbol has the text of
	opaque    bool      // code that was not followed made it
	claim     *claim

	// What it has been used as.
	object *block
	stream *graph.Stream
	event  *graph.Event
	handle *handle
}

type derivation struct {
	operator    string
	left, right linear.Key
	name        name.ID
}

type symbolTable struct {
	infos   *slab[symbolInfo]
	symbols []*symbolInfo
	derived map[derivation]linear.Symbol
	lengths map[*constArg]linear.Term
}

func (t *symbolTable) newSymbol(info symbolInfo) linear.Symbol {
	kept := t.infos.next()
	*kept, t.symbols = info, append(t.symbols, kept)
	return linear.Symbol(len(t.symbols) - 1)
}

// infoOf returns what is known of a value that is a lone symbol.
func (t *symbolTable) infoOf(v value) *symbolInfo {
	if i, ok := v.(integer); ok {
		if s, ok := i.Symbol(); ok {
			return t.symbols[s]
		}
	}
	return nil
}

// unknown returns a value of which nothing is known.
func (m *machine) unknown() integer {
	info := symbolInfo{opaque: true}
	if m.kernel != nil {
		info.variation = wild
	}
	return integer{Term: m.newSymbol(info).Term()}
}

// derive returns an unknown value that was computed from others.
func (m *machine) derive(from ...value) integer {
	v := m.unknown()
	info := m.infoOf(v)
	for _, source := range from {
		alternatives(source, func(source value) {
			if i, ok := source.(integer); ok {
				m.inherit(info, i.Term)
				info.sliced = info.sliced || leaves(from[0]) > 1 && i.Const == sixtyFourKB
			}
		})
	}
	if info.variation == ranging {
		info.variation = wild
	}
	return v
}

func (t *symbolTable) inherit(info *symbolInfo, from linear.Term) {
	for _, p := range from.Parts {
		source := t.symbols[p.Symbol]
		if info.variation = max(info.variation, source.variation); source.clock != nil {
			info.clock = source.clock
		}
	}
}

func (t *symbolTable) named(operator string, id name.ID) linear.Term {
	key := derivation{operator: operator, name: id}
	if t.derived[key] == 0 {
		t.derived[key] = t.newSymbol(symbolInfo{namedAs: key})
	}
	return t.derived[key].Term()
}

// apply returns the one symbol that stands for an operation which terms cannot express.
func (t *symbolTable) apply(operator string, left, right linear.Term) linear.Term {
	key := derivation{operator: operator, left: left.Key(), right: right.Key()}
	if t.derived[key] == 0 {
		info := symbolInfo{operator: operator, left: left, right: right}
		t.inherit(&info, left)
		t.inherit(&info, right)
		if info.variation == ranging {
			// Such an operation keeps zero at zero; from any other start, nothing is known.
			if fixed, _ := t.separate(left); !fixed.IsZero() || operator == "max" || operator == "|" || operator == "^" {
				info.variation = wild
			} else if operator == "%" {
				info.limit = graph.SizeOf(right)
			}
		}
		t.derived[key] = t.newSymbol(info)
	}
	return t.derived[key].Term()
}

// separate splits a term into the part that all threads or turns share, and the rest.
func (t *symbolTable) separate(x linear.Term) (fixed, varying linear.Term) {
	if !t.varies(x) {
		return x, linear.Term{}
	}
	fixed.Const = x.Const
	for _, p := range x.Parts {
		if t.symbols[p.Symbol].variation == uniform {
			fixed.Parts = append(fixed.Parts, p)
		} else {
			varying.Parts = append(varying.Parts, p)
		}
	}
	return fixed, varying
}

func (t *symbolTable) varies(x linear.Term) bool {
	return slices.ContainsFunc(x.Parts, func(p linear.Part) bool { return t.symbols[p.Symbol].variation != uniform })
}

func (t *symbolTable) factorsOf(s linear.Symbol) []linear.Symbol {
	if factors := t.symbols[s].factors; factors != nil {
		return factors
	}
	return []linear.Symbol{s}
}

// mostParts keeps products of sums from growing without bound.
const mostParts = 12

func (t *symbolTable) multiply(a, b linear.Term) linear.Term {
	if n, ok := b.Value(); ok {
		return a.Scale(n)
	} else if n, ok := a.Value(); ok {
		return b.Scale(n)
	} else if len(a.Parts)*len(b.Parts) > mostParts {
		return t.apply("*", a, b)
	}
	product := a.Scale(b.Const).Add(b.Plus(-b.Const).Scale(a.Const))
	for _, p := range a.Parts {
		for _, q := range b.Parts {
			factors := slices.Concat(t.factorsOf(p.Symbol), t.factorsOf(q.Symbol))
			if len(factors) > mostParts {
				return t.apply("*", a, b)
			}
			product = product.Add(t.product(factors).Scale(p.Times * q.Times))
		}
	}
	return product
}

func (t *symbolTable) product(factors []linear.Symbol) linear.Term {
	switch len(factors) {
	case 0:
		return linear.Of(1)
	case 1:
		return factors[0].Term()
	}
	slices.Sort(factors)
	var spelled linear.Term
	for _, f := range factors {
		spelled.Parts = append(spelled.Parts, linear.Part{Symbol: f})
	}
	key := derivation{operator: "product", left: spelled.Key()}
	if t.derived[key] == 0 {
		info := symbolInfo{factors: factors}
		t.inherit(&info, spelled)
		t.derived[key] = t.newSymbol(info)
	}
	return t.derived[key].Term()
}

// divideExactly divides by a constant or a lone symbol, if that leaves no remainder whatever the symbols are.
func (t *symbolTable) divideExactly(a, b linear.Term) (quotient linear.Term, ok bool) {
	if a.Equal(b) && !b.IsZero() {
		return linear.Of(1), true
	}
	if n, constant := b.Value(); constant {
		if n == 0 || a.Const%n != 0 || slices.ContainsFunc(a.Parts, func(p linear.Part) bool { return p.Times%n != 0 }) {
			return quotient, false
		}
		quotient.Const = a.Const / n
		for _, p := range a.Parts {
			quotient.Parts = append(quotient.Parts, linear.Part{Symbol: p.Symbol, Times: p.Times / n})
		}
		return quotient, true
	}
	divisor, lone := b.Symbol()
	if !lone || a.Const != 0 {
		return quotient, false
	}
	for _, p := range a.Parts {
		factors := t.factorsOf(p.Symbol)
		i := slices.Index(factors, divisor)
		if i < 0 {
			return quotient, false
		}
		quotient = quotient.Add(t.product(slices.Delete(slices.Clone(factors), i, i+1)).Scale(p.Times))
	}
	return quotient, true
}

// mostSampleDepth bounds the chain of derivations behind a sampled value.
const mostSampleDepth = 4

// sampleOf returns a term's value when unknown loop bounds have the small values that they were given.
func (t *symbolTable) sampleOf(x linear.Term) (int64, bool) { return t.sampleAt(x, 0) }

func (t *symbolTable) sampleAt(x linear.Term, depth int) (int64, bool) {
	sum := x.Const
	for _, p := range x.Parts {
		n, ok := t.sampleSymbol(t.symbols[p.Symbol], depth)
		if !ok {
			return 0, false
		}
		sum += n * p.Times
	}
	return sum, true
}

func (t *symbolTable) sampleSymbol(info *symbolInfo, depth int) (int64, bool) {
	switch {
	case info.sampled:
		return info.sample, true
	case depth > mostSampleDepth:
	case info.factors != nil:
		product := int64(1)
		for _, f := range info.factors {
			n, ok := t.sampleSymbol(t.symbols[f], depth+1)
			if !ok {
				return 0, false
			}
			product *= n
		}
		return product, true
	case info.operator != "":
		if a, ok := t.sampleAt(info.left, depth+1); ok {
			if b, ok := t.sampleAt(info.right, depth+1); ok {
				return fold(info.operator, a, b)
			}
		}
	}
	return 0, false
}

// atLeast returns a lower bound of a term in which (a / b) * b is replaced by a - b + 1, as in a grid that was rounded up.
func (t *symbolTable) atLeast(x linear.Term) linear.Term {
	bound := linear.Of(x.Const)
	for _, p := range x.Parts {
		part := p.Symbol.Term().Scale(p.Times)
		for _, f := range t.factorsOf(p.Symbol) {
			if info := t.symbols[f]; info.operator == "/" && p.Times > 0 {
				multiple, _ := t.divideExactly(part, f.Term())
				if rest, ok := t.divideExactly(multiple, info.right); ok {
					part = t.multiply(info.left.Sub(info.right).Plus(1), rest)
					break
				}
			}
		}
		bound = bound.Add(part)
	}
	return bound
}
