package rewrite

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/cudalint/cudalint/internal/base/finding"
)

// Before inserts statements before s, and above the comments, pragmas and conditions that belong to it.
// It returns nil where that cannot be done neatly.
func (s *Statement) Before(lines ...string) []finding.Edit {
	f := s.file
	joint, found := s.joint()
	switch {
	case !found:
		return nil
	case !f.startsLine(joint):
		return s.braced(f.insert(joint, strings.Join(lines, " ")+" "))
	}
	return s.braced(f.insert(f.commentsAbove(joint), s.asLines(lines)))
}

// After inserts statements after s. It returns nil where that cannot be done neatly.
func (s *Statement) After(lines ...string) []finding.Edit {
	f := s.file
	if next := f.token(f.tokenFrom(s.end)); s.InBlock() && (next.Is("else") || next.Is("catch")) {
		return nil // in another build it goes on
	}
	if !f.startsLine(s.start) && !s.InBlock() || !f.endsLine(s.end) {
		return s.braced(f.insert(s.end, " "+strings.Join(lines, " ")))
	}
	_, next := f.lineEnd(s.end)
	return s.braced(f.insert(next, s.asLines(lines)))
}

// Replace puts a checked call in the place of s. It returns nil where that cannot be done neatly.
func (s *Statement) Replace(check Check, call string) []finding.Edit {
	if !s.written || s.file.hasDirective(s.start, s.end) {
		return nil
	}
	edit := finding.Edit{Span: s.Span(), Text: check.Statement(call)}
	if check.Name == "" || check.single {
		return []finding.Edit{edit}
	}
	return s.braced(edit)
}

// aboutWaiting matches a comment that describes a wait.
var aboutWaiting = regexp.MustCompile(`(?i)sync|wait`)

// Delete removes s, with its lines if it has them to itself, and with a comment about waiting that stands above
// s alone. It returns nil for a statement that something before it needs, as a branch, a pragma or a last label does.
func (s *Statement) Delete() []finding.Edit {
	f, span := s.file, s.Span()
	before, after := s.beside(-1), s.beside(1)
	switch {
	case !s.standsAlone() || before != nil && before.Kind == Label && (after == nil || after.Kind == Label):
		return nil
	case f.commentGoesOn(span.End):
		return nil
	case f.startsLine(span.Start) && f.endsLine(span.End):
		_, next := f.lineEnd(span.End)
		span = f.span(f.lineStart(span.Start), next)
		lastOfParagraph := after == nil || f.LineOf(int(after.start)) > f.LineOf(int(next))
		if comment := f.span(f.commentsAbove(s.start), span.Start); lastOfParagraph && aboutWaiting.MatchString(comment.Text()) {
			span.Start = comment.Start
		}
		if span.Line() > 1 && f.isBlank(span.Line()-1) && f.isBlank(f.LineOf(int(next))) {
			_, span.End = f.lineEnd(next)
		}
	case f.startsLine(span.Start):
		span.End += int32(len(f.Text[span.End:]) - len(bytes.TrimLeft(f.Text[span.End:], " \t")))
	default:
		span.Start = int32(len(bytes.TrimRight(f.Text[:span.Start], " \t")))
	}
	return []finding.Edit{{Span: span}}
}

// commentGoesOn reports whether the comment after an offset has a second line, in the same column.
func (f *File) commentGoesOn(offset int32) bool {
	end, next := f.lineEnd(offset)
	comment := int32(bytes.Index(f.Text[offset:end], []byte("//")))
	column := offset + comment - f.lineStart(offset)
	return comment >= 0 && next > end && len(f.indentAt(next)) == int(column) && bytes.HasPrefix(f.Text[next+column:], []byte("//"))
}

func (f *File) isBlank(line int) bool { return len(bytes.TrimSpace(f.Line(line))) == 0 }

func (f *File) insert(offset int32, text string) finding.Edit {
	return finding.Edit{Span: f.span(offset, offset), Text: text}
}

func (s *Statement) asLines(lines []string) string {
	start := s.Span().Start
	indent, newline := s.file.indentAt(start), s.file.newline(start)
	return indent + strings.Join(lines, newline+indent) + newline
}

// commentsAbove returns where the comments right above the code at an offset begin, or else its own line.
func (f *File) commentsAbove(offset int32) int32 {
	codeEnd := f.token(f.tokenFrom(offset) - 1).End()
	for _, d := range f.directivesIn(codeEnd, offset) {
		codeEnd = d.End - 1
	}
	line := f.LineOf(int(offset))
	for above, inComment := line-1, false; above > f.LineOf(int(codeEnd)); above-- {
		text := string(bytes.TrimSpace(f.Line(above)))
		inComment = inComment || strings.HasSuffix(text, "*/") && !strings.HasPrefix(text, "//")
		if strings.HasPrefix(text, "/*") || !inComment && strings.HasPrefix(text, "//") {
			line, inComment = above, false
		} else if !inComment {
			break
		}
	}
	return int32(f.LineStart(line))
}

// MoveBefore moves s, with its comments, above an earlier statement of its block. It returns nil unless both have their own lines.
func (s *Statement) MoveBefore(earlier *Statement) []finding.Edit {
	f := s.file
	to, found := earlier.joint()
	if _, together := earlier.Between(s); !together || !found || !s.standsAlone() || f.Varies(earlier.start, s.end) ||
		!f.startsLine(to) || !f.startsLine(s.start) || !f.endsLine(s.end) {
		return nil
	}
	_, next := f.lineEnd(s.end)
	lines := f.span(f.commentsAbove(s.start), next)
	return []finding.Edit{f.insert(f.commentsAbove(to), lines.Text()), {Span: lines}}
}

// braced adds the braces that an edit beside or of s needs.
func (s *Statement) braced(insertion finding.Edit) []finding.Edit {
	if s.InBlock() {
		return []finding.Edit{insertion}
	}
	f, span := s.file, s.Span()
	head := f.token(f.tokenFrom(s.start) - 1).End()
	switch {
	case !s.written || s.Parent == nil || s.Kind == Block || f.hasDirective(s.floor, span.End):
		return nil
	case !f.startsLine(span.Start) && span.Line() == f.LineOf(int(span.End)):
		return []finding.Edit{f.insert(span.Start, "{ "), insertion, f.insert(span.End, " }")}
	case !f.startsLine(span.Start) || !f.endsLine(span.End) || !f.endsLine(head):
		return nil
	}
	indent, newline := f.indentAt(s.Parent.Span().Start), f.newline(span.Start)
	open := f.insert(head, " {")
	if f.bracesStandAlone() {
		_, next := f.lineEnd(head)
		open = f.insert(next, indent+"{"+newline)
	}
	_, next := f.lineEnd(span.End)
	return []finding.Edit{open, insertion, f.insert(next, indent+"}"+newline)}
}

// mostBracesStandAlone reports whether most of the file's branches and loops open their block on a line of its own.
func (f *File) mostBracesStandAlone() bool {
	alone := 0
	for i, t := range f.tokens {
		if !t.Is("if") && !t.Is("for") && !t.Is("while") {
			continue
		}
		if brace := f.token(afterHead(f.tokens, i)); brace.Kind == '{' && f.startsLine(brace.Start) {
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
