package index

import (
	"bytes"
	"os"
	"path/filepath"
)

// UnlistedAsSaved reports whether all that includes have found beyond the listed files, or have looked for in vain, is still so.
// Nothing else may use the project meanwhile.
func (p *Project) UnlistedAsSaved() bool {
	for path, c := range p.unlisted.All() {
		info, err := os.Stat(path)
		if exists := err == nil && info.Mode().IsRegular(); exists != (c != nil) {
			return false
		}
		if c == nil {
			continue
		}
		if real, err := filepath.EvalSymlinks(path); err != nil || real != c.path || p.contentAt(real) != c {
			return false
		}
		if p.byPath[c.path] == nil {
			if saved, _ := c.read(); saved == nil || c.load() == nil || !bytes.Equal(saved.Text, c.load().Source.Text) {
				return false
			}
		}
	}
	return true
}
