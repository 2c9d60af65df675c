package index

import (
	"slices"
	"strings"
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
	text := p.preprocess(f, false)
	u.PerThreadStream, u.Skips, u.testsPass = text.PerThreadStream, text.Skips, text.TestsPass
	for _, piece := range text.Pieces {
		u.pieces = append(u.pieces, p.pieceOf(piece))
	}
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
		u.visible[id] = found
	}
	return found
}

type externalKey struct {
	name       name.ID
	class      *Decl
	undeclared bool
}

// mostDefiners bounds the files that are opened to find one name's definition.
const mostDefiners = 24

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

func (p *Project) definersFor(from *file, key externalKey) []*file {
	id, class := key.name, key.class
	word := id.String()
	if word == "main" {
		return nil
	}
	if strings.HasPrefix(word, "operator") {
		word = "operator"
	}
	var declaring *file
	if class != nil {
		declaring = p.byPath[class.File.Path]
	}
	var candidates []*file
	definers := p.definers[hashWord(word).qualified()]
	if key.undeclared {
		definers = p.definers[hashWord(word)]
	} else if class == nil {
		definers = slices.Concat(p.definers[hashWord(word)], definers)
	}
	for _, f := range definers {
		switch {
		case f == from, len(definers) < mostDefiners && slices.Contains(candidates, f):
		case class != nil && (!f.words.has(hashWord(class.Name.String())) || declaring != nil && !f.closure()[declaring]):
		case class == nil && !isCompiled(f.path):
		case class == nil && f.sketch.Program && (from.sketch.Program || distance(from.path, f.path) >= 2*folderUp):
			// Two programs do not link together.
		default:
			candidates = append(candidates, f)
		}
	}
	if class == nil {
		candidates = p.preferSharedHeader(from, id, candidates)
	}
	if len(candidates) > mostDefiners {
		candidates = nearest(from.path, candidates)
	}
	return candidates[:min(len(candidates), mostDefiners)]
}

// preferSharedHeader keeps the files that include a header which names the function and which the caller includes too.
func (p *Project) preferSharedHeader(from *file, id name.ID, candidates []*file) []*file {
	if len(candidates) < 2 {
		return candidates
	}
	var headers []*file
	h := hashWord(id.String())
	for header := range from.closure() {
		if header != from && header.words.has(h) {
			headers = append(headers, header)
		}
	}
	sharing := slices.DeleteFunc(slices.Clone(candidates), func(f *file) bool {
		return !slices.ContainsFunc(headers, func(header *file) bool { return f.closure()[header] })
	})
	if len(sharing) > 0 && len(sharing) <= 4 {
		return sharing
	}
	if len(sharing) > 0 {
		candidates = sharing
	}
	return nearest(from.path, candidates)
}

// Nearest keeps the definitions that lie nearest to the unit.
func (u *Unit) Nearest(found []Found) []Found {
	var files []*file
	for _, f := range found {
		files = append(files, f.Unit.main)
	}
	files = nearest(u.main.path, files)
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
		for _, f := range p.definers[hashWord(class.Name.String()).asBase()] {
			if !f.closure()[p.byPath[class.File.Path]] {
				continue
			}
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
