package rewrite

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// Check is the macro or function that a file wraps around runtime calls. The zero Check is none.
type Check struct {
	Name string
	Use  *Statement // where it was seen

	open, close string
	single      bool // with its semicolon it is one statement, also before an else
}

// Statement returns a call as a checked statement.
func (c Check) Statement(call string) string { return c.open + call + c.close + ";" }

var runtimeName = regexp.MustCompile(`^(cuda|hip|gpu)(Mem|Malloc|Free|Host|Stream|Event|Device|Thread|SetDevice|GetDevice|GetLast|PeekAt|Graph|Launch|Func)`)

func callsRuntime(t token.Token) bool {
	return t.Kind == token.Ident && runtimeName.MatchString(t.Text.String())
}

// UsesRuntime reports whether the file names a part of the runtime before an offset.
func (f *File) UsesRuntime(before int32) bool {
	return slices.ContainsFunc(f.tokens[:f.tokenFrom(before)], callsRuntime)
}

// soleCall matches a statement that is written as one call, in a check or not. It returns the name of that call.
func (s *Statement) soleCall() (check Check, callee token.Token, ok bool) {
	f := s.file
	text := f.tokens[f.tokenFrom(s.start):f.tokenFrom(s.end)]
	if token.At(text, len(text)-1).Kind == ';' {
		text = text[:len(text)-1]
	}
	qualifier := 0
	for token.At(text, qualifier).Kind == token.Ident && token.At(text, qualifier+1).Kind == token.Scope {
		qualifier += 2
	}
	if text = text[qualifier:]; len(text) == 0 {
		return check, callee, false
	}
	isCall := func(text []token.Token) bool {
		return token.At(text, 0).Kind == token.Ident && token.At(text, 1).Kind == '(' && token.Closer(text, 1) == len(text)-1
	}
	if s.Kind != Simple || !s.written || !isCall(text) || text[0].Is("return") {
		return check, callee, false
	}
	inner := text[2 : len(text)-1]
	if callsRuntime(text[0]) || !isCall(inner) {
		return check, text[0], true
	}
	check = Check{Name: text[0].Text.String(), Use: s, open: f.span(s.start, text[0].End()).Text() + "(", close: ")"}
	open, closing := f.span(s.start, inner[0].Start).Text(), f.span(inner[len(inner)-1].End(), text[len(text)-1].End()).Text()
	if !strings.ContainsAny(open+closing, "\r\n/") {
		check.open, check.close = open, closing
	}
	// Of a macro that is not defined here, nothing is known.
	p := parser{code: s.expanded}
	check.single = slices.ContainsFunc(s.expanded, fromMacro) && (s.StartsWith("do") || s.expanded[0].Kind == token.Ident && !s.StartsWith("if")) &&
		p.skipThrough(';') && p.at == len(s.expanded)
	return check, inner[0], true
}

// OnlyCalls reports whether s does nothing but make, and perhaps check, the call at an offset.
func (s *Statement) OnlyCalls(offset int32) bool {
	_, callee, ok := s.soleCall()
	return ok && callee.Start == offset
}

// CheckOf returns what s wraps around a call, if it is no more than that.
func (s *Statement) CheckOf(call source.Span) Check {
	if check, callee, _ := s.soleCall(); callee.Start == call.Start {
		return check
	}
	return Check{}
}

// Checks returns the check of each statement below s that only calls the runtime, also those that have none.
func (s *Statement) Checks() []Check {
	var checks []Check
	s.each(func(below *Statement) {
		if check, callee, ok := below.soleCall(); ok && callsRuntime(callee) {
			checks = append(checks, check)
		}
	})
	return checks
}

// lastErrorCheck matches a statement that only asks whether the call before it failed.
var lastErrorCheck = regexp.MustCompile(`^\w+\s*\(\s*(cuda|hip|gpu)(Get|PeekAt)LastError\(\)\s*\);?$|^\w*(?i:check\w*error|lastcudaerror|error\w*check|launch_check)\w*\(("[^"]*")?\);?$`)

// ChecksLastError reports whether s only asks whether the call before it failed.
func (s *Statement) ChecksLastError() bool { return lastErrorCheck.MatchString(s.Span().Text()) }

// WithItsCheck returns the statement that checks s for errors right after it, which belongs with it, or else s.
func (s *Statement) WithItsCheck() *Statement {
	if next := s.beside(1); next != nil && next.ChecksLastError() && s.Precedes(next) {
		return next
	}
	return s
}
