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

// schedules returns the one as written, and then the remedied one if there is one.
func (t *Timeline) schedules() []*Schedule {
	if t.Remedied == nil {
		return []*Schedule{&t.Schedule}
	}
	return []*Schedule{&t.Schedule, t.Remedied}
}

// axes returns an axis for each schedule, all at one scale, so that the faster one is the shorter.
func (t *Timeline) axes() []axis {
	var axes []axis
	width := 0.0
	for _, s := range t.schedules() {
		knots := s.axis()
		axes, width = append(axes, knots), max(width, knots[len(knots)-1].Position)
	}
	for _, knots := range axes {
		for i := range knots {
			knots[i].Position /= width
		}
	}
	return axes
}

// drawn returns the time that is not in repeats.
func (s *Schedule) drawn() overlap.Micros {
	drawn := s.Total
	for _, r := range s.Repeats {
		drawn -= r.Length()
	}
	return drawn
}

// axis returns the knots with their positions in microseconds.
func (s *Schedule) axis() axis {
	knots := axis{{}}
	extend := func(to overlap.Micros, most float64) {
		if last := knots[len(knots)-1]; to > last.Time {
			knots = append(knots, knot{to, last.Position + min(float64(to-last.Time), most)})
		}
	}
	for _, r := range s.Repeats {
		extend(r.Start, float64(s.Total))
		extend(r.End, float64(max(s.drawn(), 1))*repeatShare/float64(len(s.Repeats)))
	}
	extend(max(s.Total, 1), float64(s.Total)+1)
	return knots
}

func (a axis) position(t overlap.Micros) float64 {
	above := sort.Search(len(a), func(i int) bool { return a[i].Time >= t })
	switch above {
	case 0:
		return 0
	case len(a):
		return a[above-1].Position
	}
	from, to := a[above-1], a[above]
	return from.Position + (to.Position-from.Position)*float64((t-from.Time)/(to.Time-from.Time))
}
