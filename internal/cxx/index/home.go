package index

import "slices"

// AtHome returns a header's declaration as its home sees it, so that what is worked out about it serves every unit.
// It stays in its own unit where the home could give its names another meaning: the home is another program, reads the header
// under other macros, or does not see one of the declarations that it is used with.
func (f Found) AtHome(usedWith []Found) Found {
	declaring := f.Unit.project.byPath[f.File.Path]
	if declaring == nil || declaring == f.Unit.main {
		return f
	}
	home := declaring.home()
	if home.Unit == nil || home.Unit == f.Unit || home.Unit.main.sketch.Program || home.Unit.PerThreadStream != f.Unit.PerThreadStream || !slices.Contains(home.Pieces, f.Piece) {
		return f
	}
	for _, other := range usedWith {
		if !home.Unit.Sees(other.Decl) {
			return f
		}
	}
	return Found{f.Decl, home.Unit}
}

// Sees reports whether a declaration is one of the unit's.
func (u *Unit) Sees(d *Decl) bool { return slices.Contains(u.Lookup(d.Name), d) }
