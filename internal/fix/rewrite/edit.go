package rewrite

import (
	"bytes"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Before inserts statements before s, and above the comments and pragmas that belong to it.
// It returns nil where that cannot be done neatly.
func (s *Statement) Before(lines ...string) []finding.Edit {
	return s.braced(s.file.insertBefore(s, lines))
}

// After inserts statements after s. It returns nil where that cannot be done neatly.
func (s *Statement) After(lines ...string) []finding.Edit {
	f, span := s.file, s.Span()
	if !f.startsLine(span.Start) && !s.InBlock() || !f.endsLine(span.End) {
		return s.braced(f.insert(span.End, " "+strings.Join(lines, " ")))
	}
	_, next := f.lineEnd(span.End)
	return s.braced(f.insert(next, s.asLines(lines)))
}

// Delete removes s, with its lines if it has them to itself. It returns nil for the only statement of a branch or loop.
func (s *Statement) Delete() []finding.Edit {
	f, span := s.file, s.Span()
	switch {
	case !s.InBlock() || f.hasDirective(span.Start, span.End):
		return nil
	case f.startsLine(span.Start) && f.endsLine(span.End):
		_, next := f.lineEnd(span.End)
		span = f.span(f.lineStart(span.Start), next)
	case f.startsLine(span.Start):
		span.End += int32(len(f.Text[span.End:]) - len(bytes.TrimLeft(f.Text[span.End:], " \t")))
	default:
		span.Start = int32(len(bytes.TrimRight(f.Text[:span.Start], " \t")))
	}
	return []finding.Edit{{Span: span}}
}

func (f *File) insert(offset int32, text string) finding.Edit {
	return finding.Edit{Span: f.span(offset, offset), Text: text}
}

func (s *Statement) asLines(lines []string) string {
	start := s.Span().Start
	indent, newline := s.file.indentAt(start), s.file.newline(start)
	return indent + strings.Join(lines, newline+indent) + newline
}

func (f *File) insertBefore(s *Statement, lines []string) finding.Edit {
	if start := s.Span().Start; !f.startsLine(start) {
		return f.insert(start, strings.Join(lines, " ")+" ")
	}
	return f.insert(s.top(), s.asLines(lines))
}

// top returns where the comments and pragmas right above s begin, or else its own line.
func (s *Statement) top() int32 {
	f := s.file
	line, floor := s.Span().Line(), f.LineOf(int(f.token(s.first-1).End()))
	for above, inComment := line-1, false; above > floor; above-- {
		text := string(bytes.TrimSpace(f.Line(above)))
		inComment = inComment || strings.HasSuffix(text, "*/") && !strings.HasPrefix(text, "#")
		if strings.HasPrefix(text, "/*") || !inComment && (strings.HasPrefix(text, "//") || isPragma(text)) {
			line, inComment = above, false
		} else if !inComment {
			break
		}
	}
	return int32(f.LineStart(line))
}

// MoveBefore moves s, with its comments, above an earlier statement of its block. It returns nil unless both have their own lines.
func (s *Statement) MoveBefore(earlier *Statement) []finding.Edit {
	f, span, to := s.file, s.Span(), earlier.Span().Start
	if !s.InBlock() || s.Parent != earlier.Parent || to >= span.Start || f.hasDirective(to, span.End) ||
		!f.startsLine(to) || !f.startsLine(span.Start) || !f.endsLine(span.End) {
		return nil
	}
	_, next := f.lineEnd(span.End)
	lines := f.span(s.top(), next)
	return []finding.Edit{f.insert(earlier.top(), lines.Text()), {Span: lines}}
}

func isPragma(line string) bool {
	rest, directive := strings.CutPrefix(line, "#")
	return directive && strings.HasPrefix(strings.TrimSpace(rest), "pragma")
}

// braced adds the braces that an insertion beside s needs.
func (s *Statement) braced(insertion finding.Edit) []finding.Edit {
	if s.InBlock() {
		return []finding.Edit{insertion}
	}
	f, span := s.file, s.Span()
	head := f.token(s.first - 1).End()
	switch {
	case s.Parent == nil || s.Kind == Block || f.hasDirective(head, span.End):
		return nil
	case !f.startsLine(span.Start) && span.Line() == f.LineOf(int(span.End)):
		return []finding.Edit{f.insert(span.Start, "{ "), insertion, f.insert(span.End, " }")}
	case !f.startsLine(span.Start) || !f.endsLine(span.End) || !f.endsLine(head):
		return nil
	}
	indent, newline := f.indentAt(s.Parent.Span().Start), f.newline(span.Start)
	open := f.insert(head, " {")
	if s.bracesStandAlone() {
		_, next := f.lineEnd(head)
		open = f.insert(next, indent+"{"+newline)
	}
	_, next := f.lineEnd(span.End)
	return []finding.Edit{open, insertion, f.insert(next, indent+"}"+newline)}
}

// bracesStandAlone reports whether most of the file's branches and loops open their block on a line of its own.
func (s *Statement) bracesStandAlone() bool {
	f, alone := s.file, 0
	for i, t := range f.tokens {
		if !t.Is("if") && !t.Is("for") && !t.Is("while") {
			continue
		}
		if brace := f.token(f.afterHead(i)); brace.Kind == '{' && f.startsLine(brace.Start) {
			alone++
		} else if brace.Kind == '{' {
			alone--
		}
	}
	return alone > 0
}

// Comment inserts a comment line above the line that holds an offset.
func (f *File) Comment(offset int32, text string) finding.Edit {
	return f.insert(f.lineStart(offset), f.indentAt(offset)+"// "+text+f.newline(offset))
}
