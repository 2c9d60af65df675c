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
	serves := func(u *Unit) bool {
		return u == f.Unit || u != nil && !u.main.sketch.Program && u.PerThreadStream == f.Unit.PerThreadStream && u.Sees(f.Decl) &&
			!slices.ContainsFunc(usedWith, func(other Found) bool { return !u.Sees(other.Decl) })
	}
	if home := declaring.home().Unit; serves(home) {
		return Found{f.Decl, home}
	}
	for _, lodging := range declaring.lodgings() {
		if f.Unit.project.isDeviceFile(lodging) == f.Unit.project.isDeviceFile(f.Unit.main) && serves(lodging.unit()) {
			return Found{f.Decl, lodging.unit()}
		}
	}
	return f
}

// findLodgings returns, of the host files and of the device files that include a header, the one that includes most.
// Such a unit is the likeliest to see the classes that a template is used with.
func (p *Project) findLodgings(header *file) []*file {
	var best [2]*file
	seen := map[*file]bool{header: true}
	for queue := []*file{header}; len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		if kind := flag(p.isDeviceFile(f)); isCompiled(f.path) && !f.sketch.Program && (best[kind] == nil || len(f.closure()) > len(best[kind].closure())) {
			best[kind] = f
		}
		for _, includer := range f.includers {
			if !seen[includer] {
				seen[includer], queue = true, append(queue, includer)
			}
		}
	}
	return slices.DeleteFunc(best[:], func(f *file) bool { return f == nil })
}

func (p *Project) isDeviceFile(f *file) bool {
	return hasExtension(f.path, p.options.Dialect.DeviceExtensions...)
}

// Sees reports whether a declaration is one of the unit's.
func (u *Unit) Sees(d *Decl) bool { return slices.Contains(u.Lookup(d.Name), d) }
