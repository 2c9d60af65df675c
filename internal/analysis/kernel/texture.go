package kernel

import (
	"regexp"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/heap"
	"github.com/cudalint/cudalint/internal/analysis/interp"
	"github.com/cudalint/cudalint/internal/analysis/linear"
	"github.com/cudalint/cudalint/internal/base/name"
)

var sampler = regexp.MustCompile(`^(?:tex(?:[123]D|Cubemap)\w*|surf(?:[123]D|Cubemap)(?:Layered)?(read|write))$`)

// sample handles the texture and surface functions, and reports whether id is one.
// A texture is read anywhere from its start. A surface is used where its coordinates say.
func (m *Runner) sample(id name.ID, args []heap.Value, s interp.Site) bool {
	form := sampler.FindStringSubmatch(id.String())
	if form == nil || len(args) < 2 {
		return false
	}
	mode := graph.Read
	if result, ok := args[0].(heap.Pointer); form[1] == "write" {
		mode, args = graph.Write, args[1:]
	} else if ok && result.Block.Root().ID > m.Device.LastHostBlock && result.Block.Root().Variable {
		m.ForgetTarget(result)
		args = args[1:]
	}
	m.Each(args[0], func(object heap.Value) heap.Value {
		p, ok := m.ToPointer(object, nil)
		if !ok {
			return nil
		}
		if form[1] == "" {
			p.Offset = p.Offset.Add(m.NewRanging(graph.Size{}))
		} else {
			p.Offset = m.positionOf(args[1:])
		}
		m.Use(p, graph.Size{}, mode, s, "")
		return nil
	})
	return true
}

// positionOf lays coordinates out at pitches that are not known.
func (m *Runner) positionOf(coordinates []heap.Value) (offset linear.Term) {
	for i, axis := range interp.Axes[:min(len(interp.Axes), len(coordinates))] {
		offset = offset.Add(m.Multiply(m.Number(coordinates[i]).Term, m.Named("pitch", axis)))
	}
	return offset
}
