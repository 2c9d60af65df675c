package rewrite

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/token"
)

// role is what a directive, or a token that this build leaves out, means for the statement after it.
type role uint8

const (
	neutral   role = iota
	leads          // it needs a statement, or the rest of one, to follow: a pragma, a condition
	ends           // it ends a statement
	separates      // it starts a section, which an earlier statement is no part of
	opensGroup
	startsArm
	startsLastArm
	closesGroup
)

var (
	directiveRoles = map[string]role{
		"if": opensGroup, "ifdef": opensGroup, "ifndef": opensGroup, "elif": startsArm, "elifdef": startsArm, "elifndef": startsArm,
		"else": startsLastArm, "endif": closesGroup, "pragma": leads,
	}
	standalonePragma = regexp.MustCompile(`^pragma (omp (barrier|flush|taskwait|taskyield|target (update|enter|exit))|acc (wait|update|enter|exit)|endregion)\b`)
	sectionPragma    = regexp.MustCompile(`^pragma omp (section|scan)\b`)
)

func roleOf(d token.Directive) role {
	r := directiveRoles[token.At(d.Tokens, 0).Text.String()]
	if r != leads {
		return r
	}
	words := make([]string, len(d.Tokens))
	for i, t := range d.Tokens {
		words[i] = t.Text.String()
	}
	switch text := strings.Join(words, " "); {
	case standalonePragma.MatchString(text):
		return ends
	case sectionPragma.MatchString(text):
		return separates
	}
	return leads
}

// mark is a directive or a token.
type mark struct {
	offset int32
	role   role
}

func (f *File) marks(start, end int32) []mark {
	var marks []mark
	for _, d := range f.directivesIn(start, end) {
		marks = append(marks, mark{d.Start, roleOf(d)})
	}
	for _, t := range f.tokens[f.tokenFrom(start):f.tokenFrom(end)] {
		if marks = append(marks, mark{t.Start, leads}); endsStatement(t) {
			marks[len(marks)-1].role = ends
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.offset, b.offset) })
	return marks
}

// group is an #if whose #endif has not been reached.
type group struct {
	joints                    int // how many were found up to its #if
	ledBefore, ledByArm, full bool
}

// joint returns the last place before a statement where one statement ends and the next begins in every build,
// whichever arms of an #if that takes. There is none if it would be before other code, or in an arm that s is not in.
func (s *Statement) joint() (offset int32, found bool) {
	if !s.written {
		return 0, false
	}
	var joints []int32
	groups, led := []group{{full: true}}, false // the first stands for each group that the code before s is in
	for _, m := range append(s.file.marks(s.floor, s.start), mark{offset: s.start}) {
		if !led {
			joints = append(joints, m.offset)
		}
		switch inner := &groups[len(groups)-1]; m.role {
		case leads, ends:
			led = m.role == leads
		case separates:
			led, joints = true, joints[:inner.joints]
			if len(groups) > 1 {
				return 0, false
			}
		case opensGroup:
			groups = append(groups, group{joints: len(joints), ledBefore: led})
		case startsArm, startsLastArm:
			inner.ledByArm, inner.full = inner.ledByArm || led, inner.full || m.role == startsLastArm
			led, joints = inner.ledBefore, joints[:inner.joints]
		case closesGroup:
			led, joints = led || inner.ledByArm || inner.ledBefore && !inner.full, joints[:inner.joints]
			groups = groups[:max(1, len(groups)-1)]
		}
	}
	// A statement whose head is in an arm, and whose rest is not, has other heads in the other arms.
	if outer := len(groups) - s.groupsLeft(); 0 < outer && outer < len(groups) {
		joints = joints[:groups[outer].joints]
	}
	if len(joints) == 0 {
		return 0, false
	}
	return joints[len(joints)-1], true
}

// groupsLeft counts the groups that are open where a statement starts, and closed where it ends.
func (s *Statement) groupsLeft() (left int) {
	depth := 0
	for _, d := range s.file.directivesIn(s.start, s.end) {
		switch roleOf(d) {
		case opensGroup:
			depth--
		case closesGroup:
			depth++
		}
		left = max(left, depth)
	}
	return left
}

// standsAlone reports whether nothing before a statement applies to it, in any build.
func (s *Statement) standsAlone() bool {
	joint, found := s.joint()
	return found && joint == s.start && s.InBlock() && !s.file.hasDirective(s.start, s.end)
}

// Annotated reports whether a pragma applies to a statement, in any build.
func (s *Statement) Annotated() bool {
	isPragma := func(d token.Directive) bool { return roleOf(d) == leads }
	return s.written && (slices.ContainsFunc(s.file.directivesIn(s.floor, s.start), isPragma) || s.start < s.expanded[0].Start)
}

// Varies reports whether a stretch of text may be other code in another build.
func (f *File) Varies(start, end int32) bool {
	return slices.ContainsFunc(f.directivesIn(start, end), func(d token.Directive) bool { return roleOf(d) >= opensGroup })
}
