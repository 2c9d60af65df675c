package index

import (
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// usersOf returns the declarations, each in its home, that may refer to d by name.
func (p *Project) usersOf(d *Decl) []Found {
	if d.Kind == skeleton.Function && d.Name.String() == "main" {
		return nil
	}
	id, class := d.Name, d.Class
	defining := p.byPath[d.File.Path]
	if defining == nil {
		return nil
	}
	if class == nil && d.Kind == skeleton.Function && d.ClassName() != 0 {
		class = defining.home().Unit.classNamed(d.ClassName())
	}
	if d.Role == skeleton.Operator || d.Role == skeleton.Conversion {
		if class == nil {
			return nil
		}
		id = class.Name
	}
	declaring := defining
	if class != nil && p.byPath[class.File.Path] != nil {
		declaring = p.byPath[class.File.Path]
	}
	var bases []*Decl
	if class != nil {
		bases = defining.home().Unit.basesOf(class)
	}
	h := hashWord(id.String())
	onlyDefiner := len(p.definers[h])+len(p.definers[h.qualified()]) < 2
	sees := func(f *file) bool {
		switch {
		case f == declaring, len(declaring.includers) > 0 && f.closure()[declaring], declaring.closure()[f]:
			return true
		case d.Kind != skeleton.Function || d.Has(skeleton.Static):
			return false
		case class != nil:
			// A virtual call needs only a base's header, and is followed if this is the one override.
			return slices.ContainsFunc(bases, func(base *Decl) bool {
				return len(base.MembersNamed(id)) > 0 && len(p.definers[hashWord(base.Name.String()).asBase()]) < 3 && f.closure()[p.byPath[base.File.Path]]
			})
		}
		if !isCompiled(defining.path) || defining.sketch.Program && (f.sketch.Program || distance(f.path, defining.path) >= 2*folderUp) {
			return false
		}
		_, hasOwn := slices.BinarySearchFunc(p.definers[h], f, func(a, b *file) int { return a.number - b.number })
		return onlyDefiner || !hasOwn && slices.Contains(p.definersFor(f, externalKey{name: id}), defining)
	}
	headers := []*file{declaring}
	for _, base := range bases {
		headers = append(headers, p.byPath[base.File.Path])
	}
	holding := p.mentioning(id)
	links := d.Kind == skeleton.Function && class == nil && !d.Has(skeleton.Static) && isCompiled(defining.path)
	if !links || !onlyDefiner {
		holding = p.mentioningNear(id, headers, func() []*file {
			included := slices.Collect(maps.Keys(declaring.closure()))
			if links {
				return append(included, p.linkedWith(defining, id)...)
			}
			return included
		})
	}
	var users []Found
	for _, f := range p.throughMacros(id, holding, sees) {
		home := f.home()
		for _, piece := range home.Pieces {
			for _, user := range piece.usersOf(id) {
				if used := user.usageOf(id); d.Kind == skeleton.Function && d.Role == skeleton.Ordinary && used.mayCall(class != nil) ||
					(d.Kind != skeleton.Function || d.Role != skeleton.Ordinary) && used&^asMethod != 0 {
					users = append(users, Found{user, home.Unit})
				}
			}
		}
	}
	return users
}

func (u *Unit) classNamed(id name.ID) *Decl {
	for _, d := range u.Lookup(id) {
		if d.Kind == skeleton.Class {
			return d
		}
	}
	return nil
}

func (u *Unit) basesOf(class *Decl) []*Decl {
	bases := []*Decl{class}
	for i := 0; i < len(bases); i++ {
		for _, id := range bases[i].Mentions() {
			if base := u.classNamed(id); base != nil && !slices.Contains(bases, base) {
				bases = append(bases, base)
			}
		}
	}
	return bases[1:]
}

// throughMacros returns the accepted files of those holding a name, and the ones that use a macro of theirs which expands to it.
func (p *Project) throughMacros(id name.ID, holding []*file, accept func(*file) bool) []*file {
	var found []*file
	taken, listed := map[*file]bool{}, name.Set{id: true}
	for names, i := []name.ID{id}, 0; i < len(names); i++ {
		if i > 0 {
			holding = p.mentioning(names[i])
		}
		for _, f := range holding {
			if !taken[f] && !accept(f) {
				continue
			}
			if !taken[f] {
				taken[f], found = true, append(found, f)
			}
			if len(f.includers) == 0 {
				continue
			}
			for _, macro := range f.macrosHolding()[names[i]] {
				if !listed[macro] {
					listed[macro], names = true, append(names, macro)
				}
			}
		}
	}
	return found
}

// macrosHolding lists, for each name, the file's macros whose bodies hold it.
func (c *content) macrosHolding() map[name.ID][]name.ID {
	c.holdersOnce.Do(func() {
		if c.load() == nil {
			return
		}
		c.holders = map[name.ID][]name.ID{}
		for _, m := range c.load().Macros() {
			for _, t := range m.Body {
				if list := c.holders[t.Text]; t.Kind == token.Ident && (len(list) == 0 || list[len(list)-1] != m.Name) {
					c.holders[t.Text] = append(list, m.Name)
				}
			}
		}
	})
	return c.holders
}

// sharedMacros returns the macros that other files can get from this one.
func (f *file) sharedMacros() []*preprocess.Macro {
	if len(f.includers) == 0 || f.load() == nil {
		return nil
	}
	return f.load().Macros()
}

// macroUsers adds to files those that use a macro of theirs which is wanted, and so on.
func (p *Project) macroUsers(files []*file, wanted func(*preprocess.Macro) bool) []*file {
	taken := map[*file]bool{}
	for _, f := range files {
		taken[f] = true
	}
	parallel.Each(files, func(_ int, f *file) { f.sharedMacros() })
	for _, defining := range slices.Clone(files) {
		for _, m := range defining.sharedMacros() {
			if !wanted(m) {
				continue
			}
			holding := p.mentioningNear(m.Name, []*file{defining}, func() []*file { return nil })
			for _, f := range p.throughMacros(m.Name, holding, func(f *file) bool { return f.closure()[defining] }) {
				if !taken[f] {
					taken[f], files = true, append(files, f)
				}
			}
		}
	}
	return files
}
