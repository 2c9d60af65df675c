package discover

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/savedfile"
)

const gitignoreName = ".gitignore"

// ignoreRules holds the lines of the ignore files that apply in a folder. The last match decides.
type ignoreRules []ignoreRule

type ignoreRule struct {
	Pattern
	negated bool
}

// Git has no brace expansion.
var literalBraces = strings.NewReplacer("{", `\{`, "}", `\}`)

// with adds the rules of an ignore file whose patterns start at dir. As in git, an unreadable
// file or a malformed line ignores nothing.
func (rules ignoreRules) with(dir, file string) ignoreRules {
	saved, err := savedfile.Read(file)
	if err != nil {
		return rules
	}
	rules = slices.Clip(rules)
	for line := range strings.SplitSeq(string(savedfile.Text(saved)), "\n") {
		if !strings.HasSuffix(line, `\ `) {
			line = strings.TrimRight(line, " ")
		}
		if strings.HasPrefix(line, "#") || strings.HasPrefix(line+"/", "./") {
			continue
		}
		line, negated := strings.CutPrefix(line, "!")
		if pattern, err := NewPattern(dir, literalBraces.Replace(line)); err == nil {
			rules = append(rules, ignoreRule{pattern, negated})
		}
	}
	return rules
}

func (rules ignoreRules) ignores(path string, isDir bool) bool {
	for i := len(rules) - 1; i >= 0; i-- {
		rule := &rules[i]
		if relative, ok := Within(rule.dir, path); ok && rule.matches(relative, isDir) {
			return !rule.negated
		}
	}
	return false
}

// inheritedRules returns what applies in dir from the folders above it in its checkout.
func inheritedRules(dir string) ignoreRules {
	top := GitRoot(dir)
	if top == "" || top == dir {
		return nil
	}
	var above []string
	for dir != top {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	rules := checkoutRules(top)
	for _, dir := range slices.Backward(above) {
		rules = rules.with(dir, filepath.Join(dir, gitignoreName))
	}
	return rules
}

// checkoutRules starts afresh: the rules of an enclosing checkout do not reach into this one.
func checkoutRules(top string) ignoreRules {
	return ignoreRules(nil).with(top, filepath.Join(top, gitName, "info", "exclude"))
}
