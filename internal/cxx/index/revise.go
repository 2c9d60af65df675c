package index

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
)

// An edit that stays within the bodies of functions is taken in where it stands. The project's answers that rest on
// words or bodies are asked again, and must come out as before: others have built on them without saying so.

// reading is one pass of the preprocessor over a unit.
type reading struct {
	main  *file
	flags preprocess.Flags
	text  *preprocess.Unit
	unit  *Unit // nil for the device pass
}

// readings lists the passes that have been made.
type readings struct {
	mu  sync.Mutex
	all []reading
}

func (r *readings) add(made reading) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.all = append(r.all, made)
}

// question identifies a yes or no that depends on code anywhere in the project.
type question struct {
	topic string
	unit  *Unit
	decl  *Decl
	name  name.ID
}

type answer struct {
	yes bool
	ask func() bool
}

// answer remembers what ask says, so that Revise can tell when that changes.
func (p *Project) answer(q question, ask func() bool) bool {
	return p.answers.Get(q, func() answer { return answer{ask(), ask} }).yes
}

// Revise gives a file another text, or with nil what is saved, and keeps all units and declarations. Nothing else may use
// the project meanwhile, and the versions that it shares files with are of no further use.
// It returns nil if the edit reaches beyond the bodies of functions. Then the project serves only to call Edited with that file.
func (p *Project) Revise(path string, text []byte) *Revision {
	f := p.byPath[path]
	if !p.options.Revisable || f == nil || f.skip != nil || f.load() == nil {
		return nil
	}
	src, _ := (&content{path: path, overlay: text}).read()
	if src == nil {
		return nil
	}
	lexed, ok := f.lexed.Revised(src)
	was, now := f.summary, f.scan(src)
	if !ok || was.signals != now.signals || was.sketch.Program != now.sketch.Program || !slices.Equal(was.sketch.Includes, now.sketch.Includes) {
		return nil
	}
	words, ok := p.replaceSummary(f, now)
	if !ok || !was.sketch.Equal(now.sketch) && !p.keepsBuild() {
		return nil
	}
	r := &Revision{Changed: map[*Decl]bool{}, was: f.lexed.Source, now: src}
	f.overlay = text
	units, ok := p.replacePieces(f, lexed, r)
	if !ok || !p.keepsLinks(f, words) {
		return nil
	}
	if len(words) == 0 && len(r.Changed) == 0 {
		return r
	}
	// What a header's functions may call depends on the names that it holds.
	inDoubt := func(d *Decl) bool { return r.Changed[d] || len(words) > 0 && !isCompiled(path) && r.Holds(d) }
	if !keepsTouching(units, inDoubt) {
		return nil
	}
	for _, known := range maps.Collect(p.answers.All()) {
		if known.ask() != known.yes {
			return nil
		}
	}
	return r
}

// wordChanges is the words, and the keys of definitions, that a file has gained or lost.
type wordChanges map[wordHash]bool

func (c wordChanges) concern(h wordHash) bool { return c[h] || c[h.qualified()] || c[h.asBase()] }

func difference(a, b []wordHash) wordChanges {
	sides := map[wordHash]int{}
	for side, list := range [][]wordHash{a, b} {
		for _, h := range list {
			sides[h] |= 1 << side
		}
	}
	changes := wordChanges{}
	for h, in := range sides {
		if h != 0 && in != 3 {
			changes[h] = true
		}
	}
	return changes
}

// replaceSummary reports false if the file now uses other models, or if one of its functions is newly seen or missed by the scan.
func (p *Project) replaceSummary(f *file, now summary) (wordChanges, bool) {
	changes, defines := difference(f.words, now.words), difference(f.defines, now.defines)
	if len(defines) > 0 {
		for _, piece := range f.home().Pieces {
			if slices.ContainsFunc(piece.Decls, func(d *Decl) bool { return d.Kind == skeleton.Function && defines[hashWord(d.Name.String())] }) {
				return nil, false
			}
		}
	}
	revised := &file{content: &content{summary: now}}
	if slices.ContainsFunc(p.models, func(m modelFile) bool { return m.isNamedIn(f) != m.isNamedIn(revised) }) {
		return nil, false
	}
	f.summary = now
	for h := range defines {
		others := slices.DeleteFunc(slices.Clone(p.definers[h]), func(other *file) bool { return other == f })
		if changes[h] = true; f.standing != Lost && slices.Contains(now.defines, h) {
			others = inOrder(append(others, f))
		}
		p.definers[h] = others
	}
	if len(changes) > 0 {
		p.mentions.revised = inOrder(append(p.mentions.revised, f))
		p.mentions.known.DeleteFunc(func(id name.ID) bool { return changes[hashWord(id.String())] })
		p.linking.sets.DeleteFunc(func(key definersKey) bool { return changes.concern(key.word) })
		p.linking.callers.DeleteFunc(func(id name.ID) bool { return changes.concern(definedAs(id)) })
	}
	return changes, true
}

// keepsBuild chooses the build again, and reports whether all that has been read would be read alike.
func (p *Project) keepsBuild() bool {
	p.build = p.options.Choose(p.sketches())
	if slices.ContainsFunc(p.files, func(f *file) bool { return f.standing != p.build.Standing(f.number) }) {
		return false
	}
	return !slices.ContainsFunc(p.readings.all, func(r reading) bool {
		return !reflect.DeepEqual(r.flags, p.flagsOf(r.main, r.flags.DevicePass))
	})
}

// replacePieces reads again the units that hold a file, and returns them. Each of its pieces must have one successor.
func (p *Project) replacePieces(f *file, lexed *preprocess.File, r *Revision) (units []*Unit, ok bool) {
	holding := slices.DeleteFunc(slices.Clone(p.readings.all), func(read reading) bool { return !slices.Contains(read.text.Files, f.lexed) })
	f.lexed = lexed
	texts := make([]*preprocess.Unit, len(holding))
	parallel.Each(holding, func(i int, read reading) { texts[i] = p.preprocessor.Unit(loader{p}, read.main.load(), read.flags) })
	successors, predecessors := map[*preprocess.Piece]*preprocess.Piece{}, map[*preprocess.Piece]*preprocess.Piece{}
	succeeds := func(was, now *preprocess.Piece) bool {
		if was.File != r.was || now.File != r.now {
			return was == now
		}
		if successors[was] == nil && predecessors[now] == nil {
			successors[was], predecessors[now] = now, was
		}
		return successors[was] == now
	}
	for i, read := range holding {
		if !slices.EqualFunc(read.text.Pieces, texts[i].Pieces, succeeds) {
			return nil, false
		}
		if *read.text = *texts[i]; read.unit != nil {
			read.unit.Skips, units = texts[i].Skips, append(units, read.unit)
		}
	}
	for was, now := range successors {
		piece, revised := p.pieceOf(was), newPiece(now, f.content)
		if !declaresAlike(piece, revised) {
			return nil, false
		}
		piece.become(revised, r)
		f.pieces.Get(now, func() *Piece { return piece })
	}
	f.pieces.DeleteFunc(func(text *preprocess.Piece) bool { return text.File != r.now })
	r.sortStretches()
	return units, true
}

// become takes the text of a piece that declares alike, and forgets all that was read from its own.
func (p *Piece) become(revised *Piece, r *Revision) {
	for i, d := range p.Decls {
		r.compare(d, revised.Decls[i])
		*d = Decl{Decl: revised.Decls[i].Decl, Piece: p, Class: d.Class, Members: d.Members}
	}
	p.Piece, p.usersOnce, p.users = revised.Piece, sync.Once{}, nil
}

// keepsLinks reports whether the units find the same definitions and subclasses among a file's new words.
func (p *Project) keepsLinks(f *file, words wordChanges) bool {
	if len(words) == 0 {
		return true
	}
	concerns := func(id name.ID) bool { return words.concern(definedAs(id)) }
	for _, read := range slices.Clone(p.readings.all) {
		if u := read.unit; u != nil {
			inDoubt := func(key externalKey) bool { return concerns(key.name) || key.class != nil && concerns(key.class.Name) }
			if !findsAgain(&u.external, inDoubt, u.elsewhere) {
				return false
			}
		}
	}
	return findsAgain(&p.subclasses, func(class *Decl) bool { return concerns(class.Name) }, (&Unit{project: p, main: f}).Subclasses)
}

func findsAgain[K comparable](known *parallel.Memo[K, []Found], inDoubt func(K) bool, find func(K) []Found) bool {
	for key, found := range known.DeleteFunc(inDoubt) {
		if !slices.Equal(found, find(key)) {
			return false
		}
	}
	return true
}

// keepsTouching reports whether some declarations reach CUDA, or do not, as they did. If so, all their callers do.
func keepsTouching(units []*Unit, inDoubt func(*Decl) bool) bool {
	was := map[Found]bool{}
	for _, u := range units {
		for _, piece := range u.pieces {
			for _, d := range piece.Decls {
				if !inDoubt(d) {
					continue
				}
				if touches, asked := u.touching.LoadAndDelete(d); asked {
					was[Found{d, u}] = touches == true
				}
			}
		}
	}
	for f, touches := range was {
		// Another function may be known to reach CUDA only through the earlier text of this one.
		if f.search(touchSearch{visited: map[Found]bool{}, doubtsYes: true}) != touches {
			return false
		}
	}
	return true
}
