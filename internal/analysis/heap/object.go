package heap

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/sema"
)

func (h *Heap) HoldsPlace(v Value) (holds bool) {
	Alternatives(v, func(v Value) {
		_, ok := v.(Place)
		holds = holds || ok
	})
	return holds
}

func (h *Heap) ExistingNode(p Place) *Block {
	if !p.Offset.IsZero() && (h.Varies(p.Offset) || p.Block.Elements == nil) {
		return nil
	}
	return h.Node(p)
}

// IsObject reports whether a place holds fields rather than one value.
func (h *Heap) IsObject(p Place) bool {
	if p.Type != nil && p.Type.Kind != sema.Unknown {
		return p.Type.Kind == sema.ClassKind || p.Type.Kind == sema.ContainerKind
	}
	cell := h.ExistingNode(p)
	return cell != nil && cell.Val == nil && (cell.HasFields() || cell.Class != nil)
}

// IsShared reports whether device code sees a region as memory outside its own variables and arguments.
func (h *Heap) IsShared(b *Block) bool {
	root := b.Root()
	return !root.Variable && !root.Temporary && !root.onDevice || root.Memory > graph.Pageable || h.Device.OnHost && (root.ID <= h.Device.LastHostBlock || root.Decl != nil)
}

func (b *Block) IsExposed() bool {
	for ; b != nil; b = b.Owner {
		if b.Exposed {
			return true
		}
	}
	return false
}

// IsNearExposed also holds where queued work has used a field of any element of the same memory.
func (b *Block) IsNearExposed() bool { return b.IsExposed() || b.Root().PartExposed }

func (h *Heap) HoldsObject(v Value) (holds bool) {
	Alternatives(v, func(v Value) {
		p, ok := v.(Place)
		holds = holds || ok && h.IsObject(p)
	})
	return holds
}

func (h *Heap) Hidden(p Place, id name.ID, t *sema.Type) Place {
	return Place{Block: h.FieldOf(h.Node(p), id), Type: t}
}

// The hidden fields of the library classes, and the names that their models share.
var (
	DataName, SizeName, StreamName = name.Of("$data"), name.Of("$size"), name.Of("$stream")
	DerefName, IndexName, CallName = name.Of("operator*"), name.Of("operator[]"), name.Of("operator()")
	StringName                     = name.Of("string")
	AllocateName                   = name.Of("allocate")
	TupleFields                    = []name.ID{name.Of("first"), name.Of("second"), name.Of("$2"), name.Of("$3"), name.Of("$4"), name.Of("$5")}
)

// CanRace reports whether a host access to a region could race with the queued work that has used it.
func (b *Block) CanRace() bool {
	root := b.Root()
	return root.HoldsExposed && (root.Memory == graph.Pinned || root.Memory == graph.Managed || root.Downloads || len(root.Registered)+len(b.Registered) > 0)
}
