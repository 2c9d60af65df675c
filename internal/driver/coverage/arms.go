package coverage

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
)

// need is what a build would have to change for some code to be read.
type need struct {
	never bool  // as under #if 0
	cause Cause // the weightiest of its parts; empty if nothing needs to change
	flags []string
}

// weights orders the causes that a condition can give. Code for another back end stays so whatever else it needs.
var weights = map[Cause]int{Macro: 1, OtherVersion: 2, DeviceCode: 3, OtherPlatform: 4, OtherBackEnd: 5}

func (n need) weight() int {
	if n.never {
		return len(weights) + 1
	}
	return weights[n.cause]
}

func (n need) and(other need) need {
	both := n
	if other.weight() > n.weight() {
		both = other
	}
	both.flags = slices.Clone(n.flags)
	for _, flag := range other.flags {
		if !slices.Contains(both.flags, flag) {
			both.flags = append(both.flags, flag)
		}
	}
	return both
}

func (n need) or(other need) need {
	if other.weight() < n.weight() {
		return other
	}
	return n
}

// arm is one branch of an #if group.
type arm struct {
	start, end int32
	parent     *arm
	previous   *arm
	condition  []token.Token // nil for #else
	guard      bool          // "#ifndef X, #define X", which holds at least once
}

var notToken = token.LexLine("!")

// armsOf returns a file's arms in the order of their starts.
func armsOf(directives []token.Directive, size int) []*arm {
	var arms []*arm
	var open *arm
	for i, d := range directives {
		word := token.At(d.Tokens, 0).Text.String()
		a := &arm{start: d.End, end: int32(size), parent: open}
		switch word {
		case "elif", "elifdef", "elifndef", "else", "endif":
			if open == nil {
				continue
			}
			open.end, a.previous, a.parent = d.Start, open, open.parent
			if open = open.parent; word == "endif" {
				continue
			}
		case "if", "ifdef", "ifndef":
		default:
			continue
		}
		if word != "else" {
			a.condition = d.Tokens[1:]
		}
		if strings.HasSuffix(word, "ndef") {
			next := directives[min(i+1, len(directives)-1)].Tokens
			a.guard = token.At(next, 0).Is("define") && token.At(next, 1).Text == token.At(a.condition, 0).Text
			a.condition = slices.Concat(notToken, a.condition)
		}
		arms, open = append(arms, a), a
	}
	return arms
}

// solver works out from the text of conditions what would make them hold.
type solver struct {
	backEnd buildconfig.BackEnd
	arms    []*arm
	taken   func(*arm) bool
	known   map[*arm]need
}

// at returns what the code at an offset needs, and whether it lies in an arm that was not taken.
func (s *solver) at(offset int32) (need, bool) {
	i, _ := slices.BinarySearchFunc(s.arms, offset, func(a *arm, offset int32) int { return cmp.Compare(a.start, offset) })
	if i == 0 {
		return need{}, false
	}
	a := s.arms[i-1]
	for a != nil && a.end <= offset {
		a = a.parent
	}
	return s.needOf(a), a != nil && !s.taken(a)
}

func (s *solver) needOf(a *arm) need {
	if a == nil || s.taken(a) {
		return need{}
	}
	n, known := s.known[a]
	if known {
		return n
	}
	if n = s.needOf(a.parent); a.condition != nil && !a.guard {
		n = n.and(s.solve(a.condition, true, 0))
	}
	for earlier := a.previous; earlier != nil; earlier = earlier.previous {
		if fails := s.solve(earlier.condition, false, 0); fails.never || a.condition == nil || s.taken(earlier) {
			n = n.and(fails)
		}
	}
	s.known[a] = n
	return n
}

// solve returns what gives a condition the wanted value.
func (s *solver) solve(condition []token.Token, want bool, depth int) need {
	if len(condition) == 0 || depth > limit.Nesting {
		return need{cause: Macro}
	}
	for _, operator := range []struct {
		symbol, word string
		decisive     bool // the value of one operand that settles it
	}{{"||", "or", true}, {"&&", "and", false}} {
		for i := 0; i < len(condition); i++ {
			if condition[i].Kind == '(' {
				i = max(i, token.Closer(condition, i))
			} else if condition[i].Is(operator.symbol) || condition[i].Is(operator.word) {
				left, right := s.solve(condition[:i], want, depth+1), s.solve(condition[i+1:], want, depth+1)
				if want == operator.decisive {
					return left.or(right)
				}
				return left.and(right)
			}
		}
	}
	switch first := condition[0]; {
	case first.Kind == '!' || first.Is("not"):
		return s.solve(condition[1:], !want, depth+1)
	case first.Is("defined"):
		return s.solve(condition[1:], want, depth+1)
	case first.Kind == '(' && token.Closer(condition, 0) == len(condition)-1:
		return s.solve(condition[1:len(condition)-1], want, depth+1)
	case len(condition) == 1 && (first.Kind == token.Number || first.Is("true") || first.Is("false")):
		return need{never: (first.Is("0") || first.Is("false")) == want}
	case len(condition) == 1:
		return s.set(first.Text.String(), want)
	}
	return s.compare(condition, want)
}

const deviceMacro = "__CUDA_ARCH__"

// set is for a macro that must be set, or unset.
func (s *solver) set(macro string, want bool) need {
	role := s.backEnd.RoleOf(macro)
	if role == buildconfig.CompilersOwn {
		role = s.backEnd.RoleOf(strings.Trim(macro, "_"))
	}
	switch {
	case macro == deviceMacro || macro == "__HIP_DEVICE_COMPILE__":
		return onlyIf(want, DeviceCode)
	case role == buildconfig.OtherBackEnd:
		return onlyIf(want, OtherBackEnd)
	case role == buildconfig.OtherPlatform:
		return onlyIf(want, OtherPlatform)
	case role == buildconfig.ThisBackEnd && !want:
		return need{cause: OtherBackEnd}
	case role == buildconfig.ThisPlatform && !want:
		return need{cause: OtherPlatform}
	case want:
		return need{cause: Macro, flags: []string{"-D" + macro}}
	}
	return need{cause: Macro, flags: []string{"-U" + macro}}
}

func onlyIf(applies bool, cause Cause) need {
	if applies {
		return need{cause: cause}
	}
	return need{}
}

var versionMacro = regexp.MustCompile(`(^|_)(VERSION|VER|MAJOR|MINOR)(_|$)`)

// compare is for any other condition. It gives a flag for one that compares a macro with a number.
func (s *solver) compare(condition []token.Token, want bool) need {
	n := need{cause: Macro}
	for _, t := range condition {
		if t.Kind != token.Ident {
			continue
		}
		if foreign := s.set(t.Text.String(), true); want && foreign.cause != Macro {
			n = n.and(foreign)
		} else if versionMacro.MatchString(t.Text.String()) {
			n = n.and(need{cause: OtherVersion})
		}
	}
	number, isNumber := token.At(condition, 2).Integer()
	if len(condition) != 3 || condition[0].Kind != token.Ident || !isNumber || n.cause != Macro {
		return n
	}
	for _, value := range []int64{number, number + 1, number - 1} {
		if holds, folded := token.Fold(condition[1].Text.String(), value, number); folded && (holds != 0) == want {
			return need{cause: Macro, flags: []string{"-D" + condition[0].Text.String() + "=" + strconv.FormatInt(value, 10)}}
		}
	}
	return n
}
