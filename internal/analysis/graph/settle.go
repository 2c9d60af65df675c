package graph

// settle decides what a model could not, now that all the operations and their kinds of memory are known.
func settle(ops []*Op) {
	var filled map[*Buffer]bool
	for _, op := range ops {
		if op.Tentative {
			op.settlePlace()
		}
		for i := range op.Accesses {
			a := &op.Accesses[i]
			if a.Mode&Bound == 0 {
				continue
			}
			if filled == nil {
				filled = filledBuffers(ops)
			}
			if a.Mode = Bound | Write; filled[a.Buffer.Root()] {
				a.Mode = Bound | Read | Maybe
			}
		}
	}
}

// settlePlace takes work on device memory for the device's. Work on nothing but host memory is done when its call returns.
func (op *Op) settlePlace() {
	onHost := len(op.Accesses) > 0
	for _, a := range op.Accesses {
		op.Tentative = op.Tentative && a.Memory != DeviceMemory && a.Memory != Managed
		onHost = onHost && (a.Memory == Pageable || a.Memory == Pinned)
	}
	if onHost {
		op.Accesses = nil
	}
}

func filledBuffers(ops []*Op) map[*Buffer]bool {
	filled := map[*Buffer]bool{}
	for _, op := range ops {
		for _, a := range op.Accesses {
			if a.Mode&Bound == 0 && a.Mode&^Read != 0 && op.Kind != Alloc && op.Kind != Free {
				filled[a.Buffer.Root()] = true
			}
		}
	}
	return filled
}
