package index

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
)

// Which file's definition a unit is linked with. A folder of programs may define one name a thousand times,
// so no question here looks at all of a name's definers more than once.

type externalKey struct {
	name       name.ID
	class      *Decl
	undeclared bool
}

// mostDefiners bounds the files that are opened to find one name's definition.
const mostDefiners = 24

// spelling is the ways in which a definition's name may be written.
type spelling uint8

const (
	unqualified spelling = iota
	qualified
	eitherWay
	asSubclass // it names the base of what is defined
)

type definersKey struct {
	word wordHash
	how  spelling
}

// definerSet is the files that may define a name, in order.
type definerSet struct {
	all    []*file
	seeing func() map[*file][]*file // for each file that holds the name, those of them that include it
}

// linking is what has been worked out about definitions in other files.
type linking struct {
	sets    parallel.Memo[definersKey, *definerSet]
	callers parallel.Memo[name.ID, map[*file][]*file]
}

func (p *Project) definersOf(word wordHash, how spelling) *definerSet {
	return p.linking.sets.Get(definersKey{word, how}, func() *definerSet {
		set := &definerSet{}
		switch how {
		case unqualified:
			set.all = p.definers[word]
		case qualified:
			set.all = p.definers[word.qualified()]
		case eitherWay:
			set.all = inOrder(slices.Concat(p.definers[word], p.definers[word.qualified()]))
		case asSubclass:
			set.all = p.definers[word.asBase()]
		}
		set.seeing = sync.OnceValue(func() map[*file][]*file {
			seeing := map[*file][]*file{}
			for _, f := range set.all {
				for header := range f.closure() {
					if header.words.has(word) {
						seeing[header] = append(seeing[header], f)
					}
				}
			}
			return seeing
		})
		return set
	})
}

func inOrder(files []*file) []*file {
	slices.SortFunc(files, func(a, b *file) int { return a.number - b.number })
	return slices.Compact(files)
}

// definedAs returns the word under which the scan lists a function's definitions.
func definedAs(id name.ID) wordHash {
	if strings.HasPrefix(id.String(), "operator") {
		return operatorHash
	}
	return hashWord(id.String())
}

func (p *Project) definersFor(from *file, key externalKey) []*file {
	if key.name.String() == "main" {
		return nil
	}
	var found []*file
	switch word := definedAs(key.name); {
	case key.class != nil:
		found = p.memberDefiners(from, word, key.class)
	case key.undeclared:
		found = freeDefiners(from, p.definersOf(word, unqualified), word)
	default:
		found = freeDefiners(from, p.definersOf(word, eitherWay), word)
	}
	return found[:min(len(found), mostDefiners)]
}

func (p *Project) memberDefiners(from *file, word wordHash, class *Decl) []*file {
	set, className := p.definersOf(word, qualified), hashWord(class.Name.String())
	files, declaring := set.all, p.byPath[class.File.Path]
	if declaring != nil && len(files) > mostDefiners && declaring.words.has(word) {
		files = set.seeing()[declaring]
	}
	return fewOrNearest(from, files, mostDefiners, func(f *file) bool {
		return f != from && f.words.has(className) && (declaring == nil || f.closure()[declaring])
	})
}

// mostSharing is how many files that define a name, and include the header that declares it, are taken for its overloads.
const mostSharing = 4

// freeDefiners prefers the files that include a header which names the function and which the caller includes too.
func freeDefiners(from *file, set *definerSet, word wordHash) []*file {
	links := func(f *file) bool {
		// Two programs do not link together.
		apart := f.sketch.Program && (from.sketch.Program || distance(from.path, f.path) >= 2*folderUp)
		return f != from && isCompiled(f.path) && !apart
	}
	var sharing []*file
	if len(set.all) > 1 {
		for header := range from.closure() {
			if header != from && header.words.has(word) {
				sharing = append(sharing, fewOrNearest(from, set.seeing()[header], mostSharing, links)...)
			}
		}
	}
	if len(sharing) == 0 {
		return nearest(from.path, closest(from.path, set.all, links))
	}
	return fewOrNearest(from, inOrder(sharing), mostSharing, links)
}

// fewOrNearest returns the accepted files of a sorted list, or if they are more than most, the nearest of them.
func fewOrNearest(from *file, files []*file, most int, accept func(*file) bool) (few []*file) {
	for _, f := range files {
		if !accept(f) {
			continue
		}
		if few = append(few, f); len(few) > most {
			return nearest(from.path, closest(from.path, files, accept))
		}
	}
	return few
}

// closest returns the accepted files of a sorted list that lie in or below the innermost folder around from that has any.
func closest(from string, files []*file, accept func(*file) bool) (found []*file) {
	for dir := from; len(found) == 0 && len(files) > 0 && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
		first := sort.Search(len(files), func(i int) bool { return files[i].path >= prefix })
		for i := first; i < len(files) && strings.HasPrefix(files[i].path, prefix); i++ {
			if accept(files[i]) {
				found = append(found, files[i])
			}
		}
	}
	return found
}

// linkedWith returns the files that name a free function and would be given a file's definition of it.
func (p *Project) linkedWith(defining *file, id name.ID) []*file {
	return p.linking.callers.Get(id, func() map[*file][]*file {
		callers := map[*file][]*file{}
		for _, f := range p.mentioning(id) {
			for _, definer := range p.definersFor(f, externalKey{name: id}) {
				callers[definer] = append(callers[definer], f)
			}
		}
		return callers
	})[defining]
}
