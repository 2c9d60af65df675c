package overlap

import (
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/cudalint/cudalint/internal/analysis/cond"
	"github.com/cudalint/cudalint/internal/analysis/graph"
)

const kernelTime = 400 * time.Microsecond

func near(t *testing.T, what string, got, want Micros, tolerance float64) {
	t.Helper()
	if math.Abs(float64(got/want)-1) > tolerance {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestBothDirectionsShareTheLink(t *testing.T) {
	for _, device := range Devices() {
		p := newProgram(2, 256*MB)
		p.upload(0, p.stream(0))
		p.download(1, p.stream(1))
		model := modelOf(t, device, kernelTime)
		near(t, device, model.Schedule(p.graph()).Total, model.Profile.Copies.BothWays, 0.01)
	}
}

func TestLongLoopsAreExtrapolated(t *testing.T) {
	model := modelOf(t, "h100", kernelTime)
	for shape := range turnShapes {
		whole := model.Schedule(newProgram(3, 8*MB).pipeline(shape, 1000))
		part := model.Schedule(newProgram(3, 8*MB).pipeline(shape, 1000, 0, 1, 2, 3, 4, 5, 999))
		near(t, shape, part.Total, whole.Total, 0.1)
		if len(part.Repeats) != 1 || part.Repeats[0].Turns != 993 {
			t.Errorf("%s: repeats are %+v", shape, part.Repeats)
		}
	}
}

func TestNestedLoopsMultiply(t *testing.T) {
	p := newProgram(1, MB)
	p.loop(50, func(int) { p.loop(100, func(int) { p.kernel(0, p.legacy) }, 0, 1, 99) }, 0, 1, 2, 49)
	near(t, "total", modelOf(t, "h100", kernelTime).Schedule(p.graph()).Total, 5000*MicrosOf(kernelTime), 0.01)
}

func TestOneArmOfABranchRuns(t *testing.T) {
	p := newProgram(1, MB)
	test := p.conds.Atom()
	for _, when := range []cond.Cond{test, test.Not(), cond.True} {
		p.when = when
		p.kernel(0, p.stream(0))
	}
	s := modelOf(t, "h100", kernelTime).Schedule(p.graph())
	near(t, "total", s.Total, 2*MicrosOf(kernelTime), 0.02)
	if !s.Guesses.Branch {
		t.Error("the choice of an arm is not among the guesses")
	}
}

func TestCapturedWorkRunsAtEachLaunch(t *testing.T) {
	p, capture := newProgram(1, MB), &graph.Capture{}
	p.add(graph.Op{Kind: graph.BeginCapture, Stream: p.stream(0), Capture: capture})
	p.kernel(0, p.stream(0))
	p.kernel(0, p.stream(0))
	p.add(graph.Op{Kind: graph.EndCapture, Stream: p.stream(0), Capture: capture})
	p.loop(3, func(int) { p.add(graph.Op{Kind: graph.GraphLaunch, Stream: p.stream(0), Capture: capture}) })
	near(t, "total", modelOf(t, "h100", kernelTime).Schedule(p.graph()).Total, 6*MicrosOf(kernelTime), 0.02)
}

func TestRemediesPredictTheRepairedProgram(t *testing.T) {
	model := modelOf(t, "h100", kernelTime)
	repaired := model.Schedule(newProgram(4, 16*MB).pipeline("depth-first", 16)).Total
	for shape, remedy := range map[string]func(*graph.Op) Change{
		"blocking":       func(op *graph.Op) Change { return changeIf(op.Kind == graph.Copy, Unblock|Split) },
		"default-kernel": func(op *graph.Op) Change { return changeIf(op.Kind == graph.Kernel, Unblock) },
		"stream-sync":    func(op *graph.Op) Change { return changeIf(op.IsSync(), Remove) },
	} {
		g := newProgram(4, 16*MB).pipeline(shape, 16)
		v := Variant{End: len(g.Ops), Changes: map[*graph.Op]Change{}}
		for _, op := range g.Ops {
			v.Changes[op] = remedy(op)
		}
		near(t, shape, model.Try(g, v).Total, repaired, 0.05)
	}
}

func changeIf(holds bool, change Change) Change {
	if holds {
		return change
	}
	return 0
}

func TestUnknownFiguresAreDeclared(t *testing.T) {
	p := newProgram(1, MB)
	p.upload(0, p.legacy).Bytes = graph.Size{}
	p.kernel(0, p.legacy)
	assumed := strings.Join(Model{}.Schedule(p.graph()).Guesses.List(), "\n")
	if !strings.Contains(assumed, "`work`") || !strings.Contains(assumed, "unknown size") {
		t.Errorf("the assumptions are %q", assumed)
	}
}

func TestIdleTimeNamesTheWaitBehindIt(t *testing.T) {
	idles := modelOf(t, "h100", kernelTime).Schedule(newProgram(2, 8*MB).pipeline("stream-sync", 2)).Idles()
	if len(idles) != 3 || idles[0].Next.Engine != Upload || idles[0].Cause.From.Op.Kind != graph.StreamSync {
		t.Errorf("the idle times are %+v", idles)
	}
}

func TestSchedulesKeepEveryOrder(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		p := newProgram(3, rapid.SampledFrom([]Bytes{4, MB, 8 * MB}).Draw(r, "chunk"))
		p.source = rapid.SampledFrom([]graph.Memory{graph.Pinned, graph.Pageable}).Draw(r, "source")
		shapes := rapid.SampledFrom([]string{"depth-first", "stream-sync", "default-kernel", "blocking", "stages", "device-sync"})
		for i, shape := range rapid.SliceOfN(shapes, 1, 10).Draw(r, "turns") {
			turnShapes[shape](p, i)
		}
		s := modelOf(t, rapid.SampledFrom(Devices()).Draw(r, "device"), kernelTime).Schedule(p.graph())
		for _, step := range s.Steps {
			for _, link := range step.After {
				if link.From.End > step.Start && !step.Waiting || link.From.End > step.End {
					r.Fatalf("operation %d runs before %d has ended", step.Op.Index, link.From.Op.Index)
				}
			}
			for _, other := range s.Steps {
				if other != step && step.IsWork() && other.Unit == step.Unit && other.Start < step.End && step.Start < other.End {
					r.Fatalf("operations %d and %d share an engine", step.Op.Index, other.Op.Index)
				}
			}
		}
	})
}
