package interp

import (
	"hash/fnv"

	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

// Strings often select a mode, so tests of one string must agree with each other. A number stands for the whole
// text: a constant for a literal, and a symbol for any other. A std::string keeps it in its own cell.

func IsString(v heap.Value) bool {
	p, ok := v.(heap.Place)
	return ok && p.Type.Is(sema.ContainerKind) && p.Type.Name == heap.StringName
}

// TextOf returns the number for the text of a std::string or a C string.
func (m *Machine) TextOf(v heap.Value) heap.Value {
	return m.Each(m.Load(v, Site{}), func(v heap.Value) heap.Value {
		switch v := v.(type) {
		case heap.Place:
			if IsString(v) {
				return m.Peek(heap.Place{Block: m.Node(v)})
			}
			return m.Unknown()
		case heap.Pointer:
			if b := v.Block; b.Contained && b.Holder != nil && b.Holder.Owner != nil && v.Offset.IsZero() {
				return m.Peek(heap.Place{Block: b.Holder.Owner})
			} else if b.Contained || b.IsArray || b.Written || b.Origin == heap.FreshState {
				return m.Unknown() // a buffer, whose text may have changed since the last test
			}
		}
		address := m.Number(v)
		if s, lone := address.Symbol(); lone && m.Symbols[s].Literal {
			return heap.Int(textNumber(m.DerivationOf(s).Name))
		}
		return heap.Integer{Term: m.Apply("text", address.Term, linear.Term{})}
	})
}

// textNumber is the number of a literal, which is the same in every run.
func textNumber(literal name.ID) int64 {
	sum := fnv.New32a()
	sum.Write([]byte(literal.String()))
	return int64(sum.Sum32()) + 1
}
