package engine

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// unmatched lists the wrappers and models that the project never names, which are most likely misspelled.
func (p *Project) unmatched() (skips []finding.Skip) {
	words := sync.OnceValue(p.index.Words)
	for _, wrapper := range p.options.Wrappers {
		parts := strings.Split(wrapper.Name, "::")
		for i, part := range slices.Backward(parts) {
			if (i == len(parts)-1 || startsUpper(part)) && !p.index.Mentions(part) {
				reason := "wrapper `" + wrapper.Name + "` matches nothing in the project"
				if len(words()) > 0 {
					reason += ": " + suggest.Unknown("name", part, words()).Error()
				}
				skips = append(skips, finding.Skip{Path: filepath.Join(p.options.Root, discover.ConfigName), Reason: reason})
				break
			}
		}
	}
	for _, model := range p.options.Headers {
		if !p.index.Uses(model) {
			skips = append(skips, finding.Skip{Path: model.Path, Reason: "no file of the project names what this model defines"})
		}
	}
	return skips
}

// startsUpper tells a class, which a call must match, from a namespace, which it may leave out.
func startsUpper(word string) bool { return unicode.IsUpper(rune(word[0])) }
