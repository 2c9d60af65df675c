package propose

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/cudaapi"
	"github.com/cudalint/cudalint/internal/cxx/ir"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/rules"
)

// written returns a call as it is written in a frame's function, or nil if a macro made any of its shape.
func (p *proposer) written(frame *graph.Frame, call *ir.Call) *rewrite.Call {
	if call == nil {
		return nil
	}
	c := p.file(frame).Call(call.Func.Range().In(frame.Code.File))
	if c == nil || len(c.Args) != len(call.Args) || len(c.Launch) != len(call.Launch) {
		return nil
	}
	return c
}

func (p *proposer) correctKind(r *rules.Report) {
	op := r.Ops[0]
	unknown := slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Memory == graph.UnknownMemory })
	call, i := p.written(op.Frame, op.Call), spell.Position(op, cudaapi.CopyKind)
	if unknown || rules.AddressSlip(op) != nil || call == nil || i < 0 || i >= len(call.Args) || call.Args[i].Text() != p.dialectOf(op.Site.File).prefix+"Memcpy"+op.Stated.String() {
		return
	}
	// Under a branch, a function that is handed its buffers may be choosing the kind by testing them.
	own := slices.ContainsFunc(op.Accesses, func(a graph.Access) bool { return a.Buffer.Owner == op.Frame && a.Buffer.Fresh })
	if s := p.statementOf(op, op.Frame); s == nil || s.Under(rewrite.Branch) && !own {
		return
	}
	kind := "cudaMemcpy" + op.Direction.String()
	p.offer("pass `"+kind+"`", replace(call.Args[i], kind))
}

func (p *proposer) passStream(r *rules.Report) {
	op := r.Ops[0]
	frame, call := op.Frame, p.written(op.Frame, op.Call)
	if call != nil && op.Choice == graph.InSharedSlot && len(call.Launch) == spell.SharedSlot+1 {
		stream := call.Launch[spell.SharedSlot]
		p.offer("pass the stream as the fourth launch parameter", replace(stream, "0, "+stream.Text()))
		return
	}
	meant := r.Meant
	if op.Choice == graph.AsArgument && len(frame.Given) > 0 {
		meant = frame.Given[0]
	}
	switch {
	case meant == nil:
	case op.Choice == graph.HandleUnset:
		p.setHandleStream(op, meant)
	case op.Choice == graph.NoStreamForm:
		p.useAsyncForm(op, call, meant)
	default:
		p.addStreamArgument(op, call, meant)
	}
}

func (p *proposer) addStreamArgument(op *graph.Op, call *rewrite.Call, meant *graph.Stream) {
	frame := op.Frame
	// Where a wrapper hands its parameter on, it is the wrapper's caller that leaves the stream out.
	position, launch := spell.Position(op, cudaapi.Stream), op.Call != nil && op.Call.Launch != nil
	for x := spell.Passed(op, cudaapi.Stream); x != nil && frame.Call != nil && spell.Parameter(frame.Code, x) >= 0; {
		outer := frame.Call
		position, launch, frame, x = spell.Parameter(frame.Code, x), false, frame.Parent, nil
		if call = p.written(frame, outer); position < len(outer.Args) {
			x = outer.Args[position]
		}
	}
	stream := p.spellMeant(meant, op, frame)
	if call == nil || stream == "" {
		return
	}
	title := "queue it in `" + stream + "`"
	switch {
	case launch && len(call.Launch) == spell.SharedSlot:
		p.offer(title, appendTo(call.Launch[spell.SharedSlot-1], ", 0, "+stream))
	case launch:
		p.offer(title, setStream(call.Launch, spell.StreamSlot, stream))
	default:
		p.offer(title, setStream(call.Args, position, stream))
	}
}

// seesCurrentStream matches a file in which PyTorch's current stream is declared.
var seesCurrentStream = regexp.MustCompile(`ATen/cuda/CUDAContext\.h|at::cuda::getCurrentCUDAStream`)

func (p *proposer) spellMeant(meant *graph.Stream, op *graph.Op, frame *graph.Frame) string {
	statement := p.statementOf(op, frame)
	switch {
	case statement == nil || meant.IsDefault() && !slices.Contains(frame.Given, meant):
		return ""
	case strings.HasSuffix(meant.Name, "::getCurrentCUDAStream()") && seesCurrentStream.Match(frame.Code.File.Text):
		return meant.Name
	}
	return spell.Stream(p.Graph, meant, point{frame: frame, next: statement}.place())
}

var nullStreams = []string{"0", "NULL", "nullptr"}

// setStream replaces a null stream, or adds the stream where it is the next argument.
func setStream(args []source.Span, position int, stream string) []finding.Edit {
	switch {
	case position > 0 && position == len(args):
		return appendTo(args[position-1], ", "+stream)
	case position >= 0 && position < len(args) && slices.Contains(nullStreams, args[position].Text()):
		return replace(args[position], stream)
	}
	return nil
}

// useAsyncForm keeps the host waiting wherever the blocking form made it wait.
func (p *proposer) useAsyncForm(op *graph.Op, call *rewrite.Call, meant *graph.Stream) {
	rows, stream := cudaapi.Lookup(op.Name+"Async"), p.spellMeant(meant, op, op.Frame)
	if call == nil || rows == nil || stream == "" || call.Name.Text() != op.Name || rows[0].Index(cudaapi.Stream) != len(call.Args) {
		return
	}
	edits := slices.Concat(appendTo(call.Name, "Async"), setStream(call.Args, len(call.Args), stream))
	title := "queue it in `" + stream + "` with `" + op.Name + "Async`"
	if len(op.Waits) == 0 && (op.Kind == graph.Set || op.Direction == graph.DeviceToDevice) {
		p.offer(title, edits)
	} else if at, ok := p.pointAfter(op, op.Frame); ok {
		p.offer(title+", and wait for it", edits, p.call(at, "cudaStreamSynchronize("+stream+")"))
	}
}

// setHandleStream calls the library's SetStream first, under the same check as the library call.
func (p *proposer) setHandleStream(op *graph.Op, meant *graph.Stream) {
	stream := p.spellMeant(meant, op, op.Frame)
	if stream == "" {
		return
	}
	at := point{frame: op.Frame, next: p.statementOf(op, op.Frame)}
	handle := spell.Argument(op, cudaapi.Handle, at.place())
	for end := len(op.Name); end > 0 && handle != ""; end-- {
		setter := op.Name[:end] + "SetStream"
		if rows := cudaapi.Lookup(setter); rows != nil && rows[0].Effect == cudaapi.SetStream {
			call := at.next.CheckOf(op.Site).Statement(setter + "(" + handle + ", " + stream + ")")
			p.offer("give the handle `"+stream+"`", at.insert(call))
			return
		}
	}
}

// Rename returns the fix for a removed name whose successor is used in the same way, or nil.
func Rename(f *finding.Finding) *finding.Fix {
	removal, removed := cudaapi.Removed(f.At.Span.Text())
	if f.Rule != "removed-api" || !removed || !removal.Renamed {
		return nil
	}
	return &finding.Fix{Title: "rename it to `" + removal.Replacement + "`", Edits: replace(f.At.Span, removal.Replacement)}
}
