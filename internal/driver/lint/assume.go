package lint

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/cxx/token"
	"github.com/cudalint/cudalint/internal/driver/config"
)

// checkAssumed refuses a value for a name that the code does not have. A flag's name may be in any of the projects.
func (r *resolver) checkAssumed(projects []*Project) error {
	for _, p := range projects {
		for _, written := range slices.Sorted(maps.Keys(p.Engine.Assumed)) {
			among := []*Project{p}
			if _, byFlag := r.Settings.Assumed[written]; byFlag {
				among = projects
			}
			parts := config.NameParts(written)
			for i, part := range parts {
				if !r.anyNames(among, part, i == len(parts)-1) {
					return fmt.Errorf("cannot assume a value for %s: %w", written, suggest.Unknown("name", part, r.namesIn(p.Targets)))
				}
			}
		}
	}
	return nil
}

// anyNames reports whether some file has a word in its code. A variable's must stand somewhere without a call's bracket.
func (r *resolver) anyNames(projects []*Project, word string, variable bool) bool {
	for _, p := range projects {
		for _, path := range slices.Concat(p.Targets, p.Engine.Files) {
			text := r.textOf(path)
			if !bytes.Contains(text, []byte(word)) {
				continue
			}
			tokens := token.Lex(text).Tokens
			for i, t := range tokens {
				called := i+1 < len(tokens) && tokens[i+1].Kind == '('
				if t.Kind == token.Ident && t.Text.String() == word && (!variable || !called) {
					return true
				}
			}
		}
	}
	return false
}

// namesIn returns the words of some files, among which to look for what was meant.
func (r *resolver) namesIn(paths []string) []string {
	words := map[string]bool{"main": true} // so that there is always something to suggest
	for _, path := range paths {
		for _, t := range token.Lex(r.textOf(path)).Tokens {
			if t.Kind == token.Ident {
				words[t.Text.String()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(words))
}

// textOf returns nothing for a file that cannot be read, which the analysis reports.
func (r *resolver) textOf(path string) []byte {
	saved, edited := r.Overlay[path]
	if !edited {
		saved, _ = savedfile.Read(path)
	}
	return savedfile.Text(saved)
}
