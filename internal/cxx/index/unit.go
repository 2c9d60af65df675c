package index

import (
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// Unit is a translation unit: what its code can see.
type Unit struct {
	PerThreadStream bool
	Skips           []finding.Skip

	project   *Project
	main      *file
	pieces    []*Piece
	models    []*Piece
	testsPass bool

	mu       sync.Mutex
	visible  map[name.ID][]*Decl
	external parallel.Memo[externalKey, []Found]
	touching sync.Map // *Decl to bool
}

// Found is a declaration with the unit in which the names in it resolve.
type Found struct {
	*Decl
	Unit *Unit
}

func (p *Project) newUnit(f *file) *Unit {
	u := &Unit{project: p, main: f, visible: map[name.ID][]*Decl{}}
	if f.load() == nil {
		return u
	}
	p.units.Add(1)
	text := p.preprocess(f, u)
	u.PerThreadStream, u.Skips, u.testsPass = text.PerThreadStream, text.Skips, text.TestsPass
	for _, piece := range text.Pieces {
		u.pieces = append(u.pieces, p.pieceOf(piece))
	}
	u.separateModels()
	return u
}

// UnitsRead returns the number of translation units that have been preprocessed.
func (p *Project) UnitsRead() int { return int(p.units.Load()) }

// Pieces returns the unit's files in the order of inclusion.
func (u *Unit) Pieces() []*Piece { return u.pieces }

// Lookup returns every declaration of a name in the unit, in any scope.
func (u *Unit) Lookup(id name.ID) []*Decl {
	u.mu.Lock()
	defer u.mu.Unlock()
	found, ok := u.visible[id]
	if !ok {
		for _, piece := range u.pieces {
			if decls := piece.byName[id]; found == nil {
				found = decls[:len(decls):len(decls)]
			} else {
				found = append(found, decls...)
			}
		}
		found = u.withModelled(id, found)
		u.visible[id] = found
	}
	return found
}

// Elsewhere returns the definitions of a function in other units: the members of class, or with a nil class, free ones.
// Of files that cannot be told apart by what they include, the nearest win.
func (u *Unit) Elsewhere(id name.ID, class *Decl) []Found {
	return u.elsewhere(externalKey{name: id, class: class})
}

func (u *Unit) elsewhere(key externalKey) []Found {
	return u.external.Get(key, func() []Found {
		id, class := key.name, key.class
		var found []Found
		for _, f := range u.project.definersFor(u.main, key) {
			home := f.home()
			for _, piece := range home.Pieces {
				for _, d := range piece.byName[id] {
					if d.Kind == skeleton.Function && d.Class == nil && !d.Has(skeleton.Static) && (class == nil && !(Found{d, home.Unit}).IsMethod() || class != nil && d.ClassName() == class.Name) {
						found = append(found, Found{d, home.Unit})
					}
				}
			}
		}
		return u.project.withoutStandIns(found)
	})
}

// Nearest keeps the definitions that lie nearest to the unit.
func (u *Unit) Nearest(found []Found) []Found { return NearestTo(u.main.path, found) }

// NearestTo keeps the definitions that lie nearest to a path.
func NearestTo(path string, found []Found) []Found {
	var files []*file
	for _, f := range found {
		files = append(files, f.Unit.main)
	}
	files = nearest(path, files)
	return slices.DeleteFunc(slices.Clone(found), func(f Found) bool { return !slices.Contains(files, f.Unit.main) })
}

// Undeclared returns the free functions that a name may mean whose prototype is in a missing header.
func (u *Unit) Undeclared(id name.ID) []Found {
	if word := id.String(); len(u.project.definers[hashWord(word)]) == 0 || u.project.options.Dialect.Provides(word) {
		return nil
	}
	return u.elsewhere(externalKey{id, nil, true})
}

// Subclasses returns the classes of the project that name class as a direct base.
func (u *Unit) Subclasses(class *Decl) []Found {
	p := u.project
	return p.subclasses.Get(class, func() []Found {
		var found []Found
		h := hashWord(class.Name.String())
		for _, f := range p.definersOf(h, asSubclass).seeing()[p.byPath[class.File.Path]] {
			home := f.home()
			for _, piece := range home.Pieces {
				for _, d := range piece.Decls {
					if d.Kind == skeleton.Class && d.Name != class.Name && slices.Contains(d.Mentions(), class.Name) {
						found = append(found, Found{d, home.Unit})
					}
				}
			}
		}
		return found
	})
}

// IsMethod reports whether a function is a member of a class, wherever it is defined.
func (f Found) IsMethod() bool {
	return f.Class != nil || f.ClassName() != 0 && f.Unit.classNamed(f.ClassName()) != nil
}
