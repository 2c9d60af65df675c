package timeline

import (
	"sort"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
)

// knot ties a time to its position across the drawing, from 0 to 1.
type knot struct {
	Time     overlap.Micros `json:"time"`
	Position float64        `json:"position"`
}

// axis is linear between its knots. It shrinks the turns that are not drawn, which would crowd out those that are.
type axis []knot

// repeatShare is the most width that all repeats get, as a share of the width of the rest.
const repeatShare = 0.15

func (t *Timeline) axis() axis {
	drawn := t.Total
	for _, r := range t.Repeats {
		drawn -= r.Length()
	}
	knots := axis{{}}
	extend := func(to overlap.Micros, most float64) {
		if last := knots[len(knots)-1]; to > last.Time {
			knots = append(knots, knot{to, last.Position + min(float64(to-last.Time), most)})
		}
	}
	for _, r := range t.Repeats {
		extend(r.Start, float64(t.Total))
		extend(r.End, float64(max(drawn, 1))*repeatShare/float64(len(t.Repeats)))
	}
	extend(max(t.Total, 1), float64(t.Total)+1)
	width := knots[len(knots)-1].Position
	for i := range knots {
		knots[i].Position /= width
	}
	return knots
}

func (a axis) position(t overlap.Micros) float64 {
	above := sort.Search(len(a), func(i int) bool { return a[i].Time >= t })
	switch above {
	case 0:
		return 0
	case len(a):
		return 1
	}
	from, to := a[above-1], a[above]
	return from.Position + (to.Position-from.Position)*float64((t-from.Time)/(to.Time-from.Time))
}
