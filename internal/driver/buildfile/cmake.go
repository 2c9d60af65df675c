package buildfile

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/limit"
)

// cmake follows a CMake file's variables and conditions. A function's body is read once, where it is defined.
type cmake struct {
	*reader
	path      string
	variables variables
	targets   int
	programs  map[string]bool // the targets that nothing links with
	private   []int           // the definitions that reach the folder only if it has one target
}

// cmakeDefaults describes a release build with nvcc on Linux.
var cmakeDefaults = map[string]string{"CMAKE_BUILD_TYPE": "Release", "CMAKE_SYSTEM_NAME": "Linux", "CMAKE_CUDA_COMPILER_ID": "NVIDIA", "CMAKE_CXX_COMPILER_ID": "GNU"}

// readCMake returns the variables at the end of the file.
func (r *reader) readCMake(path string, taken Truth) variables {
	c := cmake{reader: r, variables: maps.Clone(r.cmake), programs: map[string]bool{}}
	c.run(path, taken)
	for _, i := range c.private {
		if c.targets > 1 {
			r.Definitions[i].Reach = Optional
		}
	}
	return c.variables
}

func (c *cmake) run(path string, taken Truth) {
	b := branches{outer: taken}
	for name, arguments := range cmakeCommands(c.reader.text(path)) {
		switch c.path = path; name {
		case "if":
			b.start(c.holds(arguments))
		case "elseif":
			b.next(c.holds(arguments))
		case "else":
			b.next(Yes)
		case "foreach", "while":
			b.start(Maybe)
		case "endif", "endforeach", "endwhile":
			b.end()
		case "return":
			if b.taken() == Yes {
				b.outer = Maybe
			}
		default:
			if len(arguments) > 0 {
				c.command(name, arguments, &b)
			}
		}
	}
}

func (c *cmake) command(name string, arguments []string, b *branches) {
	first, rest := arguments[0], arguments[1:]
	switch name {
	case "project":
		c.Standalone, b.outer = true, Yes
	case "add_subdirectory":
		if folder, sure := c.text(first); sure {
			c.added[filepath.Join(filepath.Dir(c.path), folder)] = b.taken()
		}
	case "add_library", "add_executable", "cuda_add_library", "cuda_add_executable":
		c.targets, c.programs[first] = c.targets+1, strings.HasSuffix(name, "executable")
	case "include":
		if included := c.included(c.path, strings.TrimSuffix(strings.Trim(first, `"`), ".cmake")+".cmake"); included != "" && b.taken() != No {
			c.run(included, b.taken())
		}
	case "option", "cmake_dependent_option":
		if _, set := c.variables[first]; !set {
			c.variables.assign(first, c.expand(append(slices.Clone(rest), "OFF", "OFF")[1]), b.taken())
		}
	case "set":
		if at := slices.Index(rest, "CACHE"); at < 0 {
			c.set(first, rest, b)
		} else if _, set := c.variables[first]; !set || slices.Contains(rest, "FORCE") {
			c.set(first, rest[:at], b)
		}
	case "list", "string":
		if first == "APPEND" && len(rest) > 0 {
			c.set(rest[0], append([]string{"${" + rest[0] + "}"}, rest[1:]...), b)
		}
	case "add_definitions", "add_compile_options":
		c.options(c.path, c.expand(arguments...), b.limit(InFolder))
	case "add_compile_definitions":
		c.definitions(c.expand(arguments...), b.limit(InFolder))
	case "target_compile_definitions", "target_compile_options":
		c.forTarget(name == "target_compile_definitions", first, rest, b)
	case "set_target_properties", "set_source_files_properties", "set_property":
		if at := slices.Index(rest, "COMPILE_DEFINITIONS"); at >= 0 {
			c.definitions(c.expand(rest[at+1:]...), Optional)
		}
		c.options(c.path, c.expand(rest...), Optional)
	}
}

func (c *cmake) set(name string, values []string, b *branches) {
	words, reach := c.expand(values...), Optional
	if compilerFlags.MatchString(name) {
		reach = b.limit(InFolder)
	}
	c.options(c.path, words, reach)
	if b.taken() == No && strings.Contains(strings.ToUpper(name), "DEF") {
		c.definitions(words, Optional)
	}
	c.variables.assign(name, words, b.taken())
}

func (c *cmake) forTarget(bare bool, target string, arguments []string, b *branches) {
	for _, group := range splitAtVisibility(arguments) {
		reach := InFolder
		if group[0] != "PRIVATE" && !c.programs[target] {
			reach = InProject
		}
		before := len(c.Definitions)
		if words := c.expand(group[1:]...); bare {
			c.definitions(words, b.limit(reach))
		} else {
			c.options(c.path, words, b.limit(reach))
		}
		// A module's function that is given its target serves them all.
		shared := strings.HasPrefix(target, "${") && filepath.Ext(c.path) == ".cmake"
		for i := before; i < len(c.Definitions) && !shared && reach == InFolder; i++ {
			c.private = append(c.private, i)
		}
	}
}

func splitAtVisibility(arguments []string) (groups [][]string) {
	for _, argument := range arguments {
		if argument == "PRIVATE" || argument == "PUBLIC" || argument == "INTERFACE" {
			groups = append(groups, nil)
		}
		if last := len(groups) - 1; last >= 0 {
			groups[last] = append(groups[last], argument)
		}
	}
	return groups
}

func (c *cmake) definitions(words []word, reach Reach) {
	for _, w := range words {
		c.define(c.path, strings.TrimPrefix(w.text, "-D"), w.limit(reach))
	}
}

func (c *cmake) lookUp(name string) []word {
	value, set := c.variables[name]
	switch text, _ := join(value); {
	case cmakeDefaults[name] != "":
		return []word{{cmakeDefaults[name], true}}
	case c.wanted(name) == Yes && constantTruth(text) != Yes:
		return []word{{"ON", true}}
	case c.wanted(name) == No:
		return []word{{"OFF", true}}
	case !set:
		return []word{unknown}
	}
	return value
}

// generator matches the start of a generator expression that stands for its text under a condition.
var generator = regexp.MustCompile(`^\$<\$<(\w+):(.*)>:`)

func (c *cmake) expand(arguments ...string) []word {
	var words []word
	for _, argument := range arguments {
		argument, sure := strings.Trim(argument, `"`), true
		if parts := generator.FindStringSubmatch(argument); parts != nil {
			argument = strings.TrimSuffix(argument[len(parts[0]):], ">")
			sure = strings.HasPrefix(parts[1], "COMPILE_LANG") && strings.Contains(parts[2], "CUDA") || parts[1] == "BOOL" && c.holds([]string{parts[2]}) == Yes
		}
		for _, w := range expand(strings.TrimPrefix(argument, "SHELL:"), c.lookUp) {
			if argument != "PARENT_SCOPE" {
				words = append(words, word{w.text, w.sure && sure})
			}
		}
	}
	return words
}

func (c *cmake) text(argument string) (string, bool) { return join(c.expand(argument)) }

// constantTruth reads a constant as if() does. Any other text may be a variable's name.
func constantTruth(text string) Truth {
	switch upper := strings.ToUpper(text); {
	case slices.Contains([]string{"", "0", "OFF", "NO", "FALSE", "N", "IGNORE"}, upper), strings.HasSuffix(upper, "NOTFOUND"):
		return No
	case slices.Contains([]string{"ON", "YES", "TRUE", "Y"}, upper), strings.Trim(upper, "0123456789") == "":
		return Yes
	}
	return Maybe
}

func (c *cmake) truth(argument string) Truth {
	text, sure := c.text(argument)
	if sure && constantTruth(text) == Maybe {
		if text, sure = join(c.lookUp(text)); sure {
			return truthOf(constantTruth(text) != No)
		}
	}
	if !sure {
		return Maybe
	}
	return constantTruth(text)
}

// holds evaluates the arguments of if().
func (c *cmake) holds(arguments []string) Truth {
	if len(arguments) > limit.Nesting {
		return Maybe
	}
	for _, operator := range []string{"OR", "AND"} {
		depth := 0
		for i, argument := range arguments {
			if len(argument) == 1 {
				depth += nesting(argument[0])
			}
			if argument != operator || depth != 0 {
				continue
			}
			left, right := c.holds(arguments[:i]), c.holds(arguments[i+1:])
			if operator == "OR" {
				return max(left, right)
			}
			return min(left, right)
		}
	}
	switch n := len(arguments); {
	case n == 1:
		return c.truth(arguments[0])
	case n > 1 && arguments[0] == "NOT":
		return -c.holds(arguments[1:])
	case n > 1 && arguments[0] == "(":
		return c.holds(arguments[1 : n-1])
	case n == 3 && (arguments[1] == "STREQUAL" || arguments[1] == "EQUAL"):
		left, leftSure := c.operand(arguments[0], true)
		if right, sure := c.operand(arguments[2], false); sure && leftSure {
			return truthOf(left == right)
		}
	}
	return Maybe
}

// operand takes a bare name for a variable's on the left of a comparison, and on the right if there is one.
func (c *cmake) operand(argument string, left bool) (string, bool) {
	if _, set := c.variables[argument]; set || left && macroName.MatchString(argument) {
		return join(c.lookUp(argument))
	}
	return c.text(argument)
}
