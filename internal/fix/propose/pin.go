package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/rules"
)

// pinBuffers pins each pageable buffer that the finding's function copies, as far as it can.
func (p *proposer) pinBuffers(r *rules.Report) {
	_, function := r.Ops[0].UserSite()
	var seen []source.Span
	var names []string
	var edits []finding.Edit
	for _, op := range p.Ops {
		side := op.HostSide()
		if _, frame := op.UserSite(); side == nil || op.Blocking || side.Memory != graph.Pageable || frame.Code != function.Code || slices.Contains(seen, side.Buffer.Made) {
			continue
		}
		seen = append(seen, side.Buffer.Made)
		if pinned := p.pin(side.Buffer); pinned != nil {
			names, edits = append(names, side.Buffer.String()), append(edits, pinned...)
		}
	}
	p.offer("allocate "+strings.Join(names, ", ")+" with `cudaMallocHost`", edits)
}

// pin changes a buffer's allocation and releases, if every mention of its pointer is accounted for.
func (p *proposer) pin(buffer *graph.Buffer) []finding.Edit {
	frame := buffer.Owner
	if frame == nil || buffer.Made.File != frame.Code.File || p.body(frame) == nil || p.exposedInFlight(buffer) {
		return nil
	}
	statement := p.body(frame).At(buffer.Made.Start)
	pointer := spell.Local(frame.Code, statement.Span().End, name.Of(buffer.Name))
	if statement.Under(rewrite.Loop) || pointer == nil || pointer.Type == nil || pointer.Type.Kind != ir.Pointer || pointer.Type.Const || pointer.Storage != ir.Automatic {
		return nil
	}
	uses, accounted := p.usesOf(p.function(frame.Code).decl, frame.Code, pointer)
	edits := p.allocatePinned(point{frame, statement, true}, buffer.Name)
	if !accounted || uses.stores != 1 || len(uses.releases) == 0 || edits == nil || p.outlivesDevice(buffer, uses.releases) || !p.worthPinning(buffer) {
		return nil
	}
	for _, release := range uses.releases {
		s := p.body(frame).At(release.Start)
		if !plainRelease.MatchString(s.Span().Text()) || s.Span().Start != release.Start || !s.Keeps("free") && !s.Keeps("delete") {
			return nil
		}
		replaced := s.Replace(p.checkAt(point{frame: frame, next: s}), "cudaFreeHost("+buffer.Name+")")
		if edits = append(edits, replaced...); replaced == nil {
			return nil
		}
	}
	return edits
}

var plainRelease = regexp.MustCompile(`^((std)?(::)?free\s*\((\([\w\s*]+\))?\s*\w+\s*\)|delete\s*\[\s*\]\s*\(?\w+\)?)\s*;$`)

// worthPinning reports whether the copies can gain what pinning costs. That is paid at every call of the
// function, so unless the program calls it once, a buffer of known size must gain it back within one.
func (p *proposer) worthPinning(buffer *graph.Buffer) bool {
	frame := buffer.Owner
	var allocations float64
	var gain overlap.Micros
	for _, op := range p.Ops {
		if op.Kind == graph.Alloc && op.Site == buffer.Made {
			allocations += turnsOf(op, p.Root)
		}
		if side := op.HostSide(); side != nil && side.Buffer == buffer && op.Frame.Within(frame) {
			size, known := overlap.SizeOf(op)
			if whole, fixed := buffer.Size.Value(); !known && fixed {
				size = overlap.Bytes(whole)
			} else if !known {
				return true // an unknown size is not a small one
			}
			// Besides being faster, the copy no longer holds the host.
			gain += overlap.Micros(turnsOf(op, frame)) * p.device.CopyTime(op.Direction, graph.Pageable, size)
		}
	}
	whole, _ := buffer.Size.Value()
	return p.Program && (frame == p.Root || allocations <= 1) || gain > p.device.AllocationTime(graph.Pinned, overlap.Bytes(whole))
}

// turnsOf returns how many runs an operation is known to stand for in the loops of a frame, of which only some turns were followed.
func turnsOf(op *graph.Op, frame *graph.Frame) float64 {
	runs := 1.0
	for turn := op.Turn; turn != nil && turn.Loop.Frame.Within(frame); turn = turn.Loop.Outer {
		if turn.Loop.Trips != graph.UnknownTrips {
			runs *= float64(turn.Loop.Trips) / float64(len(turn.Loop.Turns))
		}
	}
	return runs
}

// exposedInFlight reports whether unknown code gets the buffer while a copy may be using it. Pinning could make that a race.
func (p *proposer) exposedInFlight(buffer *graph.Buffer) bool {
	var copied *graph.Op
	for _, op := range p.Ops {
		switch {
		case !slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Buffer.Root() == buffer }):
		case op.Kind == graph.Copy && !op.Blocking:
			copied = op
		case op.Kind == graph.Unknown && copied != nil && p.Awaited(copied, op, graph.Accidents) == nil:
			return true
		}
	}
	return false
}

var resets = []string{"cudaDeviceReset", "cudaThreadExit", "hipDeviceReset"}

// outlivesDevice reports whether a buffer lives through a reset, which frees pinned memory,
// or is made before the device is chosen, so that pinning it would start another one.
func (p *proposer) outlivesDevice(buffer *graph.Buffer, releases []source.Span) bool {
	frame, file := buffer.Owner, p.file(buffer.Owner)
	start, end := buffer.Made.Start, releases[len(releases)-1].Start
	// One in an earlier arm that also releases the buffer comes after that.
	whileAlive := func(offset int32) bool {
		return start < offset && offset < end && !slices.ContainsFunc(releases, func(release source.Span) bool {
			arm := p.body(frame).At(release.Start).Parent
			return release.Start < offset && arm != nil && arm.Kind == rewrite.Block && arm.Holds(offset)
		})
	}
	for _, reset := range resets {
		if slices.ContainsFunc(file.MentionsIn(reset, start, end), whileAlive) {
			return true
		}
	}
	setDevice := p.dialectOf(file.File).prefix + "SetDevice"
	selects := file.MentionsIn(setDevice, start, end) != nil && file.MentionsIn(setDevice, frame.Code.Start, start) == nil
	return selects || file.MentionsIn(setDevice+"Flags", start, end) != nil || slices.ContainsFunc(p.Ops[frame.First:frame.End], func(op *graph.Op) bool {
		return slices.Contains(resets, op.Name) && whileAlive(op.SiteIn(frame).Start)
	})
}

// The allocations that can be rewritten. An array of a class would lose its constructors, and calloc its zeros.
var (
	allocation = regexp.MustCompile(`(?s)^([\w\s:*]*?)(\w+)(\s*=\s*)(.+);$`)
	byMalloc   = regexp.MustCompile(`(?s)^(?:\([\w\s:*]+\)\s*)?(?:std::)?malloc\s*\((.+)\)$|^\w+_cast<[\w\s:*]+>\(\s*(?:std::)?malloc\s*\((.+)\)\s*\)$`)
	byNew      = regexp.MustCompile(`^new\s+((?:(?:un)?signed|char|short|int|long|float|double|size_t|(?:std::)?u?int\d+_t|\s)+?)\s*\[(.+)\]$`)
	product    = regexp.MustCompile(`^[\w\s*.]+$`)
)

// allocatePinned rewrites the statement before a point, which declares or sets the pointer.
func (p *proposer) allocatePinned(at point, pointer string) []finding.Edit {
	span := at.next.Span()
	parts := allocation.FindStringSubmatch(span.Text())
	if at.next.Kind != rewrite.Simple || parts == nil || parts[2] != pointer || !at.next.Keeps("malloc") && !at.next.Keeps("new") {
		return nil
	}
	bytes := sizeAllocated(strings.TrimSpace(parts[4]))
	if bytes == "" {
		return nil
	}
	call := "cudaMallocHost((void **)&" + pointer + ", " + bytes + ")"
	if parts[1] == "" {
		return at.next.Replace(p.checkAt(at), call)
	}
	null := "NULL"
	if p.file(at.frame).Mentions("nullptr") {
		null = "nullptr"
	}
	added := p.call(at, call)
	if added == nil || strings.Contains(parts[1], "auto") {
		return nil
	}
	return append(replace(span, parts[1]+pointer+parts[3]+null+";"), added...)
}

// sizeAllocated returns an expression for the bytes that an allocation asks for, or "".
func sizeAllocated(value string) string {
	if match := byMalloc.FindStringSubmatch(value); match != nil && balanced(match[1]+match[2]) {
		return strings.TrimSpace(match[1] + match[2])
	}
	match := byNew.FindStringSubmatch(value)
	if match == nil || !balanced(match[2]) {
		return ""
	}
	count := strings.TrimSpace(match[2])
	if !product.MatchString(count) {
		count = "(" + count + ")"
	}
	return "sizeof(" + match[1] + ") * " + count
}

// balanced rejects text that runs from one pair of brackets into another, as in `malloc(n), *b = malloc(n)`.
func balanced(text string) bool {
	depth := 0
	for _, c := range text {
		switch c {
		case '(', '[':
			depth++
		case ')', ']':
			if depth--; depth < 0 {
				return false
			}
		}
	}
	return depth == 0
}
