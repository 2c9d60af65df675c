package heap

import "github.com/cudalint/cudalint/internal/cxx/sema"

// MostReach is how many pointers deep an unknown call is taken to look.
const MostReach = 3

// Reachable visits a value and what can be reached from it.
func (h *Heap) Reachable(v Value, depth int, visit func(Value)) {
	Alternatives(v, func(v Value) {
		visit(v)
		var cell *Block
		switch v := v.(type) {
		case Place:
			if cell = h.ExistingNode(v); cell != nil && !h.IsObject(v) && !v.Type.Is(sema.Array) {
				if held := h.Narrow(cell.Val, h.Guard); depth < MostReach || !h.HoldsPlace(held) {
					h.Reachable(held, depth+sema.Flag(h.HoldsPlace(held)), visit)
				}
				return
			}
		case Pointer:
			cell = h.ExistingNode(Place(v))
			depth++
		case *List:
			for _, item := range v.Items {
				h.Reachable(item, depth, visit)
			}
		case callable:
			if depth < MostReach {
				for _, held := range v.Held() {
					h.Reachable(held, depth+1, visit)
				}
			}
		}
		if cell != nil && depth < MostReach {
			h.reachableFromCell(cell, depth, visit)
		}
	})
}

func (h *Heap) reachableFromCell(cell *Block, depth int, visit func(Value)) {
	if cell.visiting {
		return // objects can refer to each other
	}
	cell.visiting = true
	defer func() { cell.visiting = false }()
	if cell.Exposed && cell.IsField {
		visit(Pointer{Block: cell})
	}
	if _, isNumber := cell.Val.(Integer); isNumber {
		visit(cell.Val)
	} else if cell.Val != nil {
		h.Reachable(cell.Val, depth, visit)
	}
	for _, child := range cell.Children[:min(len(cell.Children), MostCellsCopied/(1+4*depth*depth))] {
		h.reachableFromCell(child, depth, visit)
	}
}

// ForgetTarget forgets what a callee that is given v by address or reference may have changed.
func (h *Heap) ForgetTarget(v Value) {
	Alternatives(v, func(v Value) {
		var p Place
		switch v := v.(type) {
		case Pointer:
			p = Place(v)
		case Place:
			p = v
		default:
			return
		}
		if h.Device != nil && p.Block.Root().ID <= h.Device.LastHostBlock {
			return
		}
		cell := h.Node(p)
		// A lone pointer or handle that is passed by address is there to be set.
		if lone := !h.IsObject(p) && !p.Block.IsArray && (p.Block.Variable || p.Block.IsField || cell != p.Block); lone {
			h.Forget(cell, true)
		} else if len(p.Block.Children) < MostCellsCopied {
			h.Forget(p.Block, false)
		}
	})
}

// AsHandle returns the stream, event or handle that a symbol has been used as, or v itself.
func (h *Heap) AsHandle(v Value) Value {
	switch info := h.InfoOf(v); {
	case info == nil:
	case info.Stream != nil:
		return Stream{info.Stream}
	case info.Event != nil:
		return Event{info.Event}
	case info.Handle != nil:
		return info.Handle
	case info.Object != nil:
		return Pointer{Block: info.Object}
	}
	return v
}

// ForgetElements makes what a range holds unknown, even its pointers and handles.
func (h *Heap) ForgetElements(first Pointer) {
	h.Forget(first.Block, first.Type != nil && !first.Type.IsNumber() && !first.Type.Is(sema.Void))
}
