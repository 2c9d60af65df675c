package preprocess

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// A gate is a macro, such as USE_CUDA, without which a file's GPU code would go unread. When nothing
// says how it is set, it is taken to be set in the whole unit, so that all of its arms agree.

// neverAssumed matches the compiler's own macros, other platforms, builds without a GPU, and debugging aids:
// a wait that exists only in a debug build must stay out.
var neverAssumed = regexp.MustCompile(`^_|HIP|ROCM|MUSA|SYCL|WIN32|WIN64|DEBUG|DBG|VERBOSE|DOXYGEN|SWIG|(^|_)(NO|WITHOUT|DISABLE)_?(CUDA|GPU)|CPU_?ONLY`)

func (w *walker) isAssumed(id name.ID) bool { return w.assumed[id] && !w.macros.stated(id) }

// deepestGate keeps the text of deeply nested groups from being searched once for each of them.
const deepestGate = 16

func (f *File) findGates() []name.ID {
	var gates []name.ID
	defaulted := name.Set{}
	for i := range f.directives {
		d := &f.directives[i]
		if d.kind == defineDirective && i > 0 && f.directives[i-1].kind == ifDirective {
			for _, id := range switches(f.directives[i-1].condition, true) {
				defaulted[id] = true
			}
		}
		if d.kind == ifDirective && d.depth <= deepestGate {
			gates = append(gates, f.gatesOfGroup(i)...)
		}
	}
	// "#ifndef X, #define X" says how X is set.
	return slices.DeleteFunc(gates, func(id name.ID) bool { return defaulted[id] })
}

// gatesOfGroup returns the macros that select an arm with GPU work, if the arm taken without them has none.
func (f *File) gatesOfGroup(first int) []name.ID {
	var gates []name.ID
	head := &f.directives[first]
	negated := len(switches(head.condition, true)) > 0 && len(switches(head.condition, false)) == 0
	for i := first; i < len(f.directives) && f.directives[i].kind != endifDirective; i = f.directives[i].next {
		d, end := &f.directives[i], len(f.tokens)
		if d.next < len(f.directives) {
			end = f.directives[d.next].Before
		}
		wanted := switches(d.condition, false)
		if d.kind == elseDirective && negated {
			wanted = switches(head.condition, true)
		}
		if len(wanted) == 0 && (len(gates) == 0 && !negated || d.kind != elseDirective && i != first) {
			continue
		}
		wholeFile := d.Before == 0 && end == len(f.tokens) && end > 0
		switch {
		case standsInForCUDA(f.tokens[d.Before:end]), !wholeFile && !holdsWork(f.tokens[d.Before:end]):
		case len(wanted) == 0:
			return nil
		case len(gates) == 0:
			gates = wanted
		}
	}
	return gates
}

// switches returns the macros that a condition tests for being set, or with negated, for being unset.
// A condition that also needs a macro which is never assumed has none.
func switches(condition []token.Token, negated bool) []name.ID {
	var found []name.ID
	for i, t := range condition {
		if t.Kind != token.Ident || t.Text == definedWord {
			continue
		}
		before := i - 1
		for token.At(condition, before).Kind == '(' || token.At(condition, before).Text == definedWord {
			before--
		}
		if (token.At(condition, before).Kind == '!') == negated && !neverAssumed.MatchString(t.Text.String()) {
			found = append(found, t.Text)
		}
	}
	if slices.ContainsFunc(condition, func(t token.Token) bool { return t.Is("||") }) {
		return found[:min(1, len(found))]
	}
	return found
}

// holdsWork reports whether tokens hold a launch, a copy, a kernel, or a whole function that calls CUDA.
func holdsWork(tokens []token.Token) bool {
	callsCUDA, function := false, false
	for i, t := range tokens {
		switch t.Kind {
		case token.Shift:
			if token.OpensLaunch(tokens, i) > 0 {
				return true
			}
		case token.Ident:
			word := t.Text.String()
			if word == "__global__" || strings.HasPrefix(word, "cudaMemcpy") || strings.HasPrefix(word, "cudaLaunch") {
				return true
			}
			callsCUDA = callsCUDA || strings.HasPrefix(word, "cuda")
			function = function || startsDefinition(tokens, i)
		}
	}
	return callsCUDA && function
}

// standsInForCUDA reports whether tokens define the runtime's own functions, as stubs for a build without it do.
func standsInForCUDA(tokens []token.Token) bool {
	for i, t := range tokens {
		if t.Kind == token.Ident && runtimeBasics[t.Text] && startsDefinition(tokens, i) {
			return true
		}
	}
	return false
}

var runtimeBasics = name.SetOf("cudaMemcpy", "cudaMemcpyAsync", "cudaFree", "cudaGetDeviceCount", "cudaDeviceSynchronize", "cudaStreamSynchronize")

var controlWords = name.SetOf("if", "for", "while", "switch", "catch", "constexpr")

func startsDefinition(tokens []token.Token, i int) bool {
	if token.At(tokens, i+1).Kind != '(' || controlWords[tokens[i].Text] {
		return false
	}
	end := token.Closer(tokens[:min(len(tokens), i+500)], i+1)
	return end > 0 && (token.At(tokens, end+1).Kind == '{' || token.At(tokens, end+1).Is("const"))
}
