package rules

import (
	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/spell"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
)

var _ = register(&Rule{
	ID:      "relies-on-pageable",
	Group:   Pageable,
	Level:   finding.Warning,
	Summary: "A download is read without a wait, which works only for pageable memory",
	What: "The target of an asynchronous download is read with no wait, or is a local variable that is " +
		"returned, and its memory is pageable or of unknown kind. If one helper that takes no stream causes this " +
		"for several callers, it is reported once, in the helper.",
	Why: "Today an asynchronous copy to pageable memory returns only when it is complete, but CUDA does not " +
		"promise that. Pinning the buffer, the usual first optimization, turns the code into a race.",
	Remedy: "Synchronize the copy's stream before the read. It costs next to nothing while the memory is " +
		"pageable.",
	Quiet: "A wait orders the copy before the read. Memory known to be pinned is left to " +
		"`host-read-before-sync`. A function with `async` in its name returns a container, and leaves the wait to its caller.",
	Bad: `int read_count(const int *device_count, cudaStream_t stream) {
  int count = 0;
  cudaMemcpyAsync(&count, device_count, sizeof(int), cudaMemcpyDeviceToHost, stream);
  return count;
}
`,
	Good: `int read_count(const int *device_count, cudaStream_t stream) {
  int count = 0;
  cudaMemcpyAsync(&count, device_count, sizeof(int), cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  return count;
}
`,
	check: checkReliesOnPageable,
})

func checkReliesOnPageable(p *Pass) {
	p.reportConflicts(accidentalOrder, func(c graph.Conflict) finding.Finding {
		use := "used"
		common := graph.CommonFrame(c.Earlier.Op.Frame, c.Later.Op.Frame)
		switch {
		case c.Later.Op.Returned && c.Later.Op.Frame == common:
			use = "returned"
		case !c.Later.Op.Queued() && !c.Later.Mode.Changes():
			use = "read"
		case c.Later.Mode&graph.Write != 0:
			use = "overwritten"
		}
		f := finding.Finding{
			Message: c.Earlier.Buffer.String() + " is " + use + " with no wait after " + describe(c.Earlier.Op) + ", which is safe only while the download's target is pageable",
			At:      finding.Place{Label: use + " here"},
			Remedy:  p.hostWait(c.Earlier.Op, c.Later.Op) + " first",
			Cause:   p.helperWithoutWait(c.Accident, c.Later.Op),
		}
		if site, frame := c.Later.Op.UserSite(); frame.Depth > common.Depth && !c.Later.Op.Queued() {
			// An accessor serves many callers, and the wait belongs in the one that downloads.
			f.At.Span, f.Related = c.Later.Op.SiteIn(common), []finding.Place{{Span: site, Label: "the access is here"}}
		}
		if c.Accident != c.Earlier.Op {
			f.Related = append(f.Related, place(c.Accident, "this download happens to wait for it"))
		}
		return f
	})
}

// helperWithoutWait blames the innermost function that returns with a download under way, and that does not leave
// the wait to its callers. It returns nil if the function that holds the use is the first such.
func (p *Pass) helperWithoutWait(download, use *graph.Op) *finding.Cause {
	helper := download.Frame
	for !use.Frame.Within(helper) && (helper.Lambda || helper.Code == nil || len(helper.Given) > 0 || helper.GivenZero || helper.CallsItselfAsync()) {
		helper = helper.Parent
	}
	if use.Frame.Within(helper) {
		return nil
	}
	wait := "wait for the download's stream"
	if stream := spell.StreamOf(p.Graph, download, spell.Before(download, helper)); stream != "" {
		wait = "call `cudaStreamSynchronize(" + stream + ")`"
	}
	return &finding.Cause{
		Helper: source.Span{File: helper.Code.File, Start: helper.Code.Start, End: helper.Code.End},
		Finding: finding.Finding{
			Rule: p.rule.ID, Level: p.rule.Level, Function: helper.Function,
			Message: "`" + helper.Function + "` returns with no wait after its download, and its callers use the target, which is safe only while that is pageable",
			At:      finding.Place{Span: download.SiteIn(helper), Label: "nothing waits for this download"},
			Remedy:  wait + " before `" + helper.Function + "` returns",
		},
	}
}
