package rewrite

import (
	"regexp"
	"slices"
	"strings"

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

// Check is the macro or function that a file wraps around runtime calls. The zero Check is none.
type Check struct {
	Name        string
	open, close string
}

// Statement returns a call as a checked statement.
func (c Check) Statement(call string) string { return c.open + call + c.close + ";" }

var runtimeName = regexp.MustCompile(`^cuda(Mem|Malloc|Free|Host|Stream|Event|Device|Thread|SetDevice|GetDevice|GetLast|PeekAt|Graph|Launch|Func)`)

// runtimeCall matches a statement at a token that is only a call of the runtime, checked or not.
// It returns the call's name, and the index of the last token before the semicolon.
func (f *File) runtimeCall(at int) (check Check, name token.Token, last int, ok bool) {
	if f.token(at).Kind != token.Ident || f.token(at+1).Kind != '(' {
		return check, name, 0, false
	}
	last = f.afterHead(at) - 1
	if inner := f.token(at + 2); runtimeName.MatchString(inner.Text.String()) && f.token(at+3).Kind == '(' && f.afterHead(at+2) == last {
		check = Check{f.token(at).Text.String(), f.token(at).Text.String() + "(", ")"}
		open, closing := f.span(f.token(at).Start, inner.Start).Text(), f.span(f.token(last-1).End(), f.token(last).End()).Text()
		if !strings.ContainsAny(open+closing, "\r\n/") {
			check.open, check.close = open, closing
		}
		return check, inner, last, true
	}
	return check, f.token(at), last, runtimeName.MatchString(f.token(at).Text.String())
}

// OnlyCalls reports whether s does nothing but make, and perhaps check, the runtime call at an offset.
func (s *Statement) OnlyCalls(offset int32) bool {
	_, name, last, ok := s.file.runtimeCall(s.first)
	return ok && s.Kind == Simple && name.Start == offset && last >= s.last-1
}

// CheckOf returns what s wraps around a call, if it is no more than that.
func (s *Statement) CheckOf(call source.Span) Check {
	f, wrapper := s.file, s.file.token(s.first).Text.String()
	if s.Kind == Simple && wrapper != "return" && f.token(s.first+2).Start == call.Start && f.token(s.first+1).Kind == '(' && f.token(s.last-2).End() == call.End {
		return Check{wrapper, wrapper + "(", ")"}
	}
	return Check{}
}

// CheckNear returns the check of the nearest checked runtime call in a range, and whether the range
// has any statement that calls the runtime.
func (f *File) CheckNear(offset, start, end int32) (nearest Check, calls bool) {
	least := end
	for at := f.tokenFrom(start); at < len(f.tokens) && f.tokens[at].Start < end; at++ {
		if before := f.token(at - 1); !strings.ContainsRune(";{}):", rune(before.Kind)) && !before.Is("else") {
			continue
		}
		check, _, _, ok := f.runtimeCall(at)
		if _, keyword := kindByKeyword[check.Name]; !ok || keyword || check.Name == "return" {
			continue
		}
		calls = true
		if distance := max(offset-f.tokens[at].Start, f.tokens[at].Start-offset); check.Name != "" && distance < least {
			nearest, least = check, distance
		}
	}
	return nearest, calls
}

// lastErrorCheck matches a statement that only asks whether the call before it failed.
var lastErrorCheck = regexp.MustCompile(`^\w+\s*\(\s*cuda(Get|PeekAt)LastError\(\)\s*\);?$|^\w*(?i:check\w*error|lastcudaerror|error\w*check)\w*\(("[^"]*")?\);?$`)

// WithItsCheck returns the statement that checks s for errors right after it, which belongs with it, or else s.
func (s *Statement) WithItsCheck() *Statement {
	if !s.InBlock() {
		return s
	}
	rest := s.Parent.Children[slices.Index(s.Parent.Children, s)+1:]
	if len(rest) > 0 && lastErrorCheck.MatchString(rest[0].Span().Text()) && !s.file.hasDirective(s.Span().End, rest[0].Span().Start) {
		return rest[0]
	}
	return s
}
