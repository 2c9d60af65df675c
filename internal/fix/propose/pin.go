package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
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

// pin changes a buffer's allocation and releases. Only for a local pointer that is set once and
// released in its own function is every release in sight. In a loop, pinning would cost more than it saves.
func (p *proposer) pin(buffer *graph.Buffer) []finding.Edit {
	frame := buffer.Owner
	if frame == nil || buffer.Made.File != frame.Code.File || p.body(frame) == nil || p.exposedInFlight(buffer) {
		return nil
	}
	statement := p.body(frame).At(buffer.Made.Start)
	pointer := localAt(frame.Code, statement.Span().End, name.Of(buffer.Name))
	if statement.Under(rewrite.Loop) || pointer == nil || pointer.Type == nil || pointer.Type.Kind != ir.Pointer || pointer.Type.Const || pointer.Storage != ir.Automatic {
		return nil
	}
	releases, only := releasesOf(frame.Code, pointer)
	edits := p.allocatePinned(point{frame, statement, true}, buffer.Name)
	if !only || len(releases) == 0 || edits == nil || p.releasedElsewhere(buffer, releases) {
		return nil
	}
	for _, release := range releases {
		s := p.body(frame).At(release.Start)
		if s.Span().Start != release.Start || s.Span().End > release.End+1 {
			return nil
		}
		edits = append(edits, replace(s.Span(), p.checked(point{frame: frame, next: s}, "cudaFreeHost("+buffer.Name+")")[0])...)
	}
	return edits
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

// releasedElsewhere finds a release through another name, or by a reset of the device, which frees pinned memory.
func (p *proposer) releasedElsewhere(buffer *graph.Buffer, releases []source.Span) bool {
	frame := buffer.Owner
	return slices.ContainsFunc(p.Ops[frame.First:frame.End], func(op *graph.Op) bool {
		if op.Name == "cudaDeviceReset" || op.Name == "cudaThreadExit" {
			site := op.SiteIn(frame)
			return op.Frame == frame && buffer.Made.Start < site.Start && site.Start < releases[len(releases)-1].Start
		}
		return op.Kind == graph.Free && op.Accesses[0].Buffer == buffer && !slices.Contains(releases, op.Site)
	})
}

// releasesOf returns the calls that free a pointer, and whether it is set only once and never copied or swapped.
func releasesOf(code *ir.Function, pointer *ir.Var) (releases []source.Span, only bool) {
	var is func(ir.Expr) bool
	is = func(x ir.Expr) bool {
		if cast, ok := x.(*ir.Cast); ok {
			return is(cast.X)
		}
		n, ok := x.(*ir.Name)
		return ok && n.Name == pointer.Name && localAt(code, n.Start, n.Name) == pointer
	}
	stores, copies := 0, false
	if _, null := pointer.Init.(*ir.Int); pointer.Init != nil && !null {
		stores++
	}
	ir.Walk(code.Body, func(tree ir.Tree) bool {
		switch t := tree.(type) {
		case *ir.Call:
			callee, _ := t.Func.(*ir.Name)
			if callee != nil && slices.ContainsFunc(t.Args, is) {
				if copies = copies || callee.Name.String() == "swap"; callee.Name.String() == "free" {
					releases = append(releases, t.In(code.File))
				}
			}
		case *ir.Delete:
			if is(t.X) {
				releases = append(releases, t.In(code.File))
			}
		case *ir.Assign:
			if _, null := t.Y.(*ir.Int); is(t.X) && !null {
				stores++
			}
			copies = copies || is(t.Y)
		case *ir.Unary:
			copies = copies || t.Op == "&" && is(t.X)
		case *ir.Var:
			copies = copies || is(t.Init)
		case *ir.Return:
			copies = copies || is(t.X)
		}
		return true
	})
	return releases, stores == 1 && !copies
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
	if at.next.Kind != rewrite.Simple || parts == nil || parts[2] != pointer {
		return nil
	}
	bytes := sizeAllocated(strings.TrimSpace(parts[4]))
	if bytes == "" {
		return nil
	}
	call := "cudaMallocHost((void **)&" + pointer + ", " + bytes + ")"
	if parts[1] == "" {
		return replace(span, p.checked(at, call)[0])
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
