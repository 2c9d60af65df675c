package rewrite

import (
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Call is a call or a launch as it is written.
type Call struct {
	Name   source.Span // the last word before the arguments and any template arguments
	Launch []source.Span
	Args   []source.Span
}

// Call reads the call whose callee is written in a span. It returns nil if no arguments follow there.
func (f *File) Call(callee source.Span) *Call {
	first, at := f.tokenFrom(callee.Start), f.tokenFrom(callee.End)
	if first >= at {
		return nil
	}
	c := &Call{}
	for i := first; i < at && f.tokens[i].Kind != '<'; i++ {
		c.Name = f.spanOf(i, i)
	}
	if at < len(f.tokens) && token.OpensLaunch(f.tokens, at) > 0 {
		start := at + token.OpensLaunch(f.tokens, at)
		for at = start; f.token(at).Kind != '>' || f.token(at+1).Kind != '>' || f.token(at+2).Kind != '>' || f.token(at+3).Kind != '('; at++ {
			if at >= len(f.tokens) || f.token(at).Kind == ';' {
				return nil
			}
		}
		c.Launch, at = f.list(start, at), at+3
	}
	if f.token(at).Kind != '(' || !c.Name.Valid() {
		return nil
	}
	end := token.Closer(f.tokens, at)
	if end < 0 || f.hasDirective(callee.Start, f.tokens[end].Start) {
		return nil
	}
	c.Args = f.list(at+1, end)
	return c
}

func (f *File) list(first, end int) []source.Span {
	var items []source.Span
	for _, item := range token.SplitCommas(f.tokens[first:end]) {
		if len(item) > 0 {
			items = append(items, f.span(item[0].Start, item[len(item)-1].End()))
		}
	}
	return items
}
