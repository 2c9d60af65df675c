package interp

// newFrame returns an empty frame, which goes back through dropFrame.
func (m *Machine) newFrame() *Frame {
	last := len(m.spareFrames) - 1
	if last < 0 {
		return &Frame{}
	}
	f := m.spareFrames[last]
	m.spareFrames[last], m.spareFrames = nil, m.spareFrames[:last]
	return f
}

func (m *Machine) dropFrame(f *Frame) {
	if f.captured {
		return
	}
	*f = Frame{vars: variables{names: f.vars.names[:0], bound: emptied(f.vars.bound)}, objects: emptied(f.objects), temps: emptied(f.temps)}
	m.spareFrames = append(m.spareFrames, f)
}

// emptied clears all of a list's memory, so that it keeps nothing of an earlier run alive.
func emptied[T any](list []T) []T {
	const mostKept = 64
	if cap(list) > mostKept {
		return nil
	}
	clear(list[:cap(list)])
	return list[:0]
}
