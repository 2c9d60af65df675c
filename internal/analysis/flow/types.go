package flow

import (
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

type typeKind uint8

const (
	unknownKind typeKind = iota
	voidKind
	boolKind
	intKind
	floatKind
	pointerKind
	referenceKind
	arrayKind
	streamKind
	eventKind
	classKind
	containerKind
)

// typ is a resolved type. A nil *typ is a type of which nothing is known.
type typ struct {
	kind      typeKind
	name      name.ID
	size      int64
	constant  bool
	volatile  bool
	elem      *typ
	length    graph.Size // of an array
	args      []value
	class     *class
	container *container
}

// class is a class of the project with its template arguments.
type class struct {
	index.Found
	bindings  map[name.ID]value
	bases     []*typ
	basesDone bool
}

func (t *typ) is(kind typeKind) bool { return t != nil && t.kind == kind }

func (t *typ) isNumber() bool { return t.is(intKind) || t.is(floatKind) || t.is(boolKind) }

var unsignedTypes = name.SetOf("size_t", "unsigned", "uint", "uint8_t", "uint16_t", "uint32_t", "uint64_t", "uintptr_t")

func (t *typ) isUnsigned() bool { return t.is(intKind) && unsignedTypes[t.name] }

// referent returns what a reference refers to, or any other type itself.
func (t *typ) referent() *typ {
	if t.is(referenceKind) {
		return t.elem
	}
	return t
}

func pointerTo(elem *typ) *typ { return &typ{kind: pointerKind, elem: elem, size: 8} }

var (
	builtinTypes = func() map[name.ID]*typ {
		types := map[name.ID]*typ{}
		add := func(kind typeKind, size int64, words ...string) {
			for _, word := range words {
				types[name.Of(word)] = &typ{kind: kind, name: name.Of(word), size: size}
			}
		}
		add(voidKind, 1, "void")
		add(boolKind, 1, "bool")
		add(intKind, 1, "char", "int8_t", "uint8_t")
		add(intKind, 2, "short", "int16_t", "uint16_t")
		add(intKind, 4, "int", "unsigned", "signed", "int32_t", "uint32_t", "uint", "cudaError_t", "cudaMemcpyKind", "CUresult")
		add(intKind, 8, "long", "int64_t", "uint64_t", "size_t", "ssize_t", "ptrdiff_t", "intptr_t", "uintptr_t")
		add(floatKind, 4, "float")
		add(floatKind, 8, "double")
		add(streamKind, 8, "cudaStream_t", "CUstream", "cuda_stream_view", "stream_ref", "CUDAStream")
		add(eventKind, 8, "cudaEvent_t", "CUevent")
		types[name.Of("CUdeviceptr")] = pointerTo(types[name.Of("char")])
		return types
	}()
	intType    = builtinTypes[name.Of("int")]
	boolType   = builtinTypes[name.Of("bool")]
	streamType = builtinTypes[name.Of("cudaStream_t")]
	eventType  = builtinTypes[name.Of("cudaEvent_t")]

	handleStructs = name.Keyed(map[string]*typ{"CUstream_st": streamType, "CUevent_st": eventType})
)

// mostLookupDepth bounds the chain of aliases, constants and bases behind one name.
const mostLookupDepth = 48

// isPlain reports whether a type means the same wherever it is written.
func isPlain(t *ir.Type) bool {
	for t != nil && (t.Kind == ir.Pointer || t.Kind == ir.Reference) {
		t = t.Elem
	}
	return t != nil && t.Kind == ir.Named && len(t.Path) > 0 && builtinTypes[t.Path[len(t.Path)-1].Name] != nil
}

func (m *machine) resolveType(t *ir.Type) (result *typ) {
	if t == nil || m.depth > mostLookupDepth {
		return nil
	}
	if resolved, ok := m.plainTypes[t]; ok {
		return resolved
	}
	if isPlain(t) {
		defer func() { m.plainTypes[t] = result }()
	}
	m.step()
	m.depth++
	resolved := m.resolveShape(t)
	m.depth--
	if (t.Const || t.Volatile) && resolved != nil && resolved.kind != referenceKind {
		qualified := *resolved
		qualified.constant, qualified.volatile = qualified.constant || t.Const, qualified.volatile || t.Volatile
		return &qualified
	}
	return resolved
}

func (m *machine) resolveShape(t *ir.Type) *typ {
	switch t.Kind {
	case ir.Pointer:
		elem := m.resolveType(t.Elem)
		if elem != nil && handleStructs[elem.name] != nil {
			return handleStructs[elem.name]
		}
		return pointerTo(elem)
	case ir.Reference:
		return &typ{kind: referenceKind, elem: m.resolveType(t.Elem).referent()}
	case ir.Array:
		array := &typ{kind: arrayKind, elem: m.resolveType(t.Elem)}
		if t.Expr != nil {
			array.length = graph.SizeOf(m.number(m.eval(t.Expr)).Term)
		}
		return array
	case ir.Decltype:
		return m.staticType(t.Expr)
	case ir.Named:
		if len(t.Path) == 0 {
			return nil
		}
		if found := m.lookupType(t.Path); found != nil {
			return found
		}
		last := t.Path[len(t.Path)-1]
		size, _ := cudaapi.SizeOf(last.Name.String())
		return &typ{name: last.Name, size: size, args: m.templateArgs(last.Args)}
	}
	return nil
}

// staticType returns the type of an expression that can be evaluated without effect.
func (m *machine) staticType(x ir.Expr) *typ {
	pure := true
	ir.Walk(x, func(t ir.Tree) bool {
		_, calls := t.(*ir.Call)
		_, assigns := t.(*ir.Assign)
		pure = pure && !calls && !assigns
		return pure
	})
	if !pure {
		return nil
	}
	emitted := len(m.ops)
	t := m.typeOf(m.eval(x))
	if !slices.ContainsFunc(m.ops[emitted:], func(op *graph.Op) bool { return op.Frame != m.frame.graph }) {
		m.ops = m.ops[:emitted] // what it names is not read
	}
	return t
}

func (m *machine) typeOf(v value) *typ {
	switch v := v.(type) {
	case place:
		if v.typ == nil {
			return m.typeOf(m.node(v).val)
		}
		return v.typ
	case pointer:
		return pointerTo(v.typ)
	case stream:
		return streamType
	case event:
		return eventType
	case *choice:
		return m.typeOf(v.yes)
	case *typ:
		return v
	}
	return nil
}

// lookupType returns the type that a name denotes, or nil if it denotes none that is known.
func (m *machine) lookupType(path []ir.Segment) *typ {
	last, scope := path[len(path)-1], path[:len(path)-1]
	if t := builtinTypes[last.Name]; t != nil {
		return t
	}
	if len(scope) == 0 {
		if v, ok := m.frame.lookup(last.Name); ok {
			t, _ := v.(*typ)
			return t
		}
	}
	library := containers[last.Name]
	if library != nil && len(scope) > 0 && libraryNamespaces[scope[0].Name] {
		return m.containerType(last, library)
	}
	found, owner := m.lookupDecls(scope, last.Name)
	found = slices.DeleteFunc(slices.Clone(found), func(d index.Found) bool { return d.Kind != skeleton.Class && d.Kind != skeleton.Alias })
	if own := slices.IndexFunc(found, func(d index.Found) bool { return m.frame.at.Span().Contains(d.Span()) }); own > 0 && m.frame.at.Kind == skeleton.Function {
		found = found[own : own+1] // other functions may have local classes of that name
	}
	if len(found) > 0 {
		return m.declaredType(found, owner, m.templateArgs(last.Args), last.Args != nil)
	}
	if library != nil && (len(last.Args) > 0 || library.plain) {
		return m.containerType(last, library)
	}
	return nil
}

func sameType(a, b *typ) bool {
	if a == nil || b == nil || a.kind != b.kind {
		return false
	}
	if a.kind == pointerKind || a.kind == arrayKind {
		return sameType(a.elem, b.elem)
	}
	return a.name == b.name && a.name != 0 || a.kind == streamKind
}

func (m *machine) basesOf(t *typ) []*typ {
	c := t.class
	if !c.basesDone {
		c.basesDone = true
		for _, base := range c.BaseTypes() {
			resolved := within(m, c.Found, nil, c.bindings, func() *typ { return m.resolveType(base) })
			if resolved != nil && (resolved.class == nil || !m.derivesFrom(resolved, t, 0)) {
				c.bases = append(c.bases, resolved)
			}
		}
	}
	return c.bases
}

func (m *machine) derivesFrom(t, base *typ, depth int) bool {
	if t == nil || base == nil || t.class == nil || base.class == nil || depth > mostNameParts {
		return false
	}
	return t.class.Place() == base.class.Place() ||
		slices.ContainsFunc(m.basesOf(t), func(b *typ) bool { return m.derivesFrom(b, base, depth+1) })
}

var anyElement = name.Of("element")

// sizeOf returns a type's size, which is a symbol unless the type is a plain one.
func (m *machine) sizeOf(t *typ) linear.Term {
	switch {
	case t == nil:
		return m.named("sizeof", anyElement)
	case t.size > 0:
		return linear.Of(t.size)
	case t.kind == referenceKind:
		return m.sizeOf(t.elem)
	case t.kind == arrayKind && t.length.Known:
		return m.multiply(t.length.Term, m.sizeOf(t.elem))
	}
	return m.named("sizeof", t.name)
}
