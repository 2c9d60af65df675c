// Package suggest words the error for a name that is not one of those allowed.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// maxListed is the most choices that an error spells out.
const maxListed = 6

// Unknown returns an error such as: unknown key "selct"; did you mean "select"?
func Unknown(what, name string, known []string) error {
	if len(known) <= maxListed {
		return fmt.Errorf("unknown %s %q; did you mean %q? (one of: %s)", what, name, nearest(name, known), strings.Join(known, ", "))
	}
	return fmt.Errorf("unknown %s %q; did you mean %q?", what, name, nearest(name, known))
}

// nearest goes by edit distance, but prefers a name of which this one is a part.
func nearest(name string, known []string) string {
	name = strings.ToLower(name[:min(len(name), 100)])
	distance := func(candidate string) int {
		candidate = strings.ToLower(candidate)
		d := levenshtein.ComputeDistance(name, candidate)
		if len(name) > 3 && strings.Contains(candidate, name) {
			return min(d, 2)
		}
		return d
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
