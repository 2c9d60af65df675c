package buildfile

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// makefile follows a makefile's assignments and conditionals. Variables are expanded where they are assigned.
type makefile struct {
	*reader
	variables variables
}

var (
	makeAssignment = regexp.MustCompile(`^\s*(?:(?:export|override)\s+)*([\w.]+)\s*([:?+!]*)=(.*)$`)
	makeDirective  = regexp.MustCompile(`^\s*(else\b)?\s*(?:(ifeq|ifneq|ifdef|ifndef|endif|-?include)\b(.*))?$`)
	makeOperands   = regexp.MustCompile(`^\s*(?:\((.*),(.*)\)|["'](.*)["']\s+["'](.*)["'])\s*$`)
	compilerFlags  = regexp.MustCompile(`^(C|CXX|CPP|CC|CU|CUDA|NV|NVCC|NVCU|CUDA_NVCC|CMAKE_(C|CXX|CUDA))_?FLAGS(_RELEASE)?$`)
)

func (r *reader) readMake(path string, taken Truth) {
	m := makefile{r, variables{}}
	m.run(path, taken)
	for _, name := range slices.Sorted(maps.Keys(m.variables)) {
		if compilerFlags.MatchString(name) {
			r.options(path, m.variables[name], InFolder)
		}
	}
}

func (m *makefile) run(path string, taken Truth) {
	b := branches{outer: taken}
	for line := range strings.SplitSeq(strings.ReplaceAll(m.text(path), "\\\n", " "), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if strings.Contains(line, "-D") {
			m.options(path, m.expand(line), Optional)
		}
		if strings.HasPrefix(line, "\t") && len(b.open) == 0 || strings.TrimSpace(line) == "" {
			continue
		}
		if parts := makeAssignment.FindStringSubmatch(line); parts != nil {
			m.assign(parts[1], parts[2], parts[3], b.taken())
			continue
		}
		switch parts := makeDirective.FindStringSubmatch(line); {
		case parts == nil:
		case parts[1] != "":
			b.next(m.holds(parts[2], parts[3]))
		case parts[2] == "endif":
			b.end()
		case !strings.HasSuffix(parts[2], "include"):
			b.start(m.holds(parts[2], parts[3]))
		default:
			if included := m.included(path, strings.TrimSpace(parts[3])); included != "" && b.taken() != No {
				m.run(included, b.taken())
			}
		}
	}
}

func (m *makefile) assign(name, operator, text string, taken Truth) {
	words := m.expand(text)
	switch old, set := m.variables[name]; {
	case operator == "?" && set:
		return
	case operator == "!":
		words = []word{unknown}
	case operator == "+":
		words = slices.Concat(old, words)
	}
	m.variables.assign(name, words, taken)
}

func (m *makefile) expand(text string) []word {
	return expand(text, func(name string) []word {
		value := m.variables[name]
		switch text, _ := join(value); {
		case name == "shell uname" || name == "shell uname -s":
			return []word{{"Linux", true}}
		case strings.ContainsAny(name, " \t$:"):
			return []word{unknown}
		case m.wanted(name) == Yes && constantTruth(text) == No:
			return []word{{"1", true}}
		case m.wanted(name) == No && constantTruth(text) == Yes:
			return []word{{"0", true}}
		}
		return value
	})
}

func (m *makefile) holds(directive, operand string) Truth {
	result := Maybe
	switch directive {
	case "":
		return Yes
	case "ifdef", "ifndef":
		if text, sure := join(m.expand("$(" + strings.TrimSpace(operand) + ")")); sure {
			result = truthOf(text != "")
		}
	default:
		if parts := makeOperands.FindStringSubmatch(operand); parts != nil {
			left, leftSure := join(m.expand(parts[1] + parts[3]))
			if right, sure := join(m.expand(parts[2] + parts[4])); sure && leftSure {
				result = truthOf(left == right)
			}
		}
	}
	if strings.HasPrefix(directive, "ifn") {
		return -result
	}
	return result
}
