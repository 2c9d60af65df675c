package index

import (
	"path/filepath"
	"slices"
	"sync"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// A model is included ahead of each unit that uses its library. What it declares hides the project's
// declarations of the same names, such as those of a vendored copy.

// modelFile is a model with what is known of it before it is used.
type modelFile struct {
	*content
	words [][]wordHash
}

func newModelFiles(all []*models.Model, dialect *Dialect) (files []modelFile, described name.Set) {
	described = name.Set{}
	for _, model := range all {
		f := modelFile{content: &content{path: model.Path, overlay: model.Text, dialect: dialect, model: model}}
		words := model.Words
		if !model.BuiltIn {
			for _, id := range outerNames(model) {
				if described[id] = true; len(model.Words) == 0 {
					words = append(words, []string{id.String()})
				}
			}
		}
		for _, entry := range words {
			var hashes []wordHash
			for _, word := range entry {
				hashes = append(hashes, hashWord(word))
			}
			f.words = append(f.words, hashes)
		}
		files = append(files, f)
	}
	return files, described
}

// outerNames returns the names of a model's classes, and of the functions that it defines outside them.
func outerNames(model *models.Model) (names []name.ID) {
	for _, d := range skeleton.Split(&source.File{Path: model.Path, Text: model.Text}, token.Lex(model.Text).Tokens).Decls {
		if d.Owner == nil && (d.Kind == skeleton.Class || d.Kind == skeleton.Function) {
			names = append(names, d.Name)
		}
	}
	return names
}

func (m modelFile) isNamedIn(f *file) bool {
	return slices.ContainsFunc(m.words, func(entry []wordHash) bool {
		return !slices.ContainsFunc(entry, func(word wordHash) bool { return !f.words.has(word) })
	})
}

// findModelUsers gives each file the models that it, or a file that it may include, names.
func (p *Project) findModelUsers() {
	for _, model := range p.models {
		var queue []*file
		add := func(f *file) {
			if len(f.models) == 0 || f.models[len(f.models)-1] != model.model {
				f.models, queue = append(f.models, model.model), append(queue, f)
			}
		}
		for _, f := range p.files {
			if model.isNamedIn(f) {
				add(f)
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			for _, includer := range queue[0].includers {
				add(includer)
			}
		}
	}
}

// withModels puts a file's models ahead of its other forced includes.
func withModels(f *file, forced []preprocess.Forced) []preprocess.Forced {
	if len(f.models) == 0 {
		return forced
	}
	all := []preprocess.Forced{forcedAt(models.Intrinsics)}
	for _, model := range f.models {
		all = append(all, forcedAt(model.Path))
	}
	return append(all, forced...)
}

func forcedAt(path string) preprocess.Forced {
	return preprocess.Forced{Dir: filepath.Dir(path), Name: filepath.Base(path)}
}

// HasModels reports whether the unit uses a library that has a model.
func (u *Unit) HasModels() bool { return len(u.models) > 0 }

func (p *Project) modelAt(path string) *content {
	for _, model := range p.models {
		if model.path == path {
			return model.content
		}
	}
	return nil
}

// separateModels moves the models' pieces out of the unit's own. A library's own source does without its model.
func (u *Unit) separateModels() {
	for _, piece := range u.pieces {
		replacesMain := func(own *Piece) bool { return own.File.Path == u.main.path && piece.replaces(own) }
		if piece.Model != nil && !slices.ContainsFunc(u.pieces, replacesMain) {
			u.models = append(u.models, piece)
		}
	}
	u.pieces = slices.DeleteFunc(u.pieces, func(piece *Piece) bool { return piece.Model != nil })
}

func (h Home) isReplaced() bool {
	return slices.ContainsFunc(h.Unit.models, func(model *Piece) bool { return slices.ContainsFunc(h.Pieces, model.replaces) })
}

// replaces reports whether a built-in model hides a definition in another piece, or the class of one.
func (p *Piece) replaces(other *Piece) bool {
	return p.Model.BuiltIn && slices.ContainsFunc(other.Decls, func(d *Decl) bool {
		if d.Kind != skeleton.Function && d.Kind != skeleton.Class {
			return false
		}
		return p.declares(d.Scope, d.Name) || len(d.Scope) > 0 && p.declares(d.Scope[:len(d.Scope)-1], d.ClassName())
	})
}

func (p *Piece) declares(scope []name.ID, id name.ID) bool {
	return slices.ContainsFunc(p.byName[id], func(d *Decl) bool { return d.Class == nil && slices.Equal(d.Scope, p.Model.Canonical(scope)) })
}

// withModelled adds the models' declarations of a name to the project's, less those that they hide.
func (u *Unit) withModelled(id name.ID, found []*Decl) []*Decl {
	for _, model := range u.models {
		if modelled := model.byName[id]; modelled != nil {
			hidden := func(d *Decl) bool { return d.Piece.Model == nil && d.Class == nil && model.declares(d.Scope, id) }
			found = append(slices.DeleteFunc(slices.Clone(found), hidden), modelled...)
		}
	}
	return found
}

// Imports reports whether a using directive or declaration of the unit lets a model's name go without its namespace.
func (u *Unit) Imports(d *Decl) bool {
	return slices.ContainsFunc(u.pieces, func(piece *Piece) bool {
		return slices.ContainsFunc(piece.usings(), func(path []name.ID) bool {
			path = d.Piece.Model.Canonical(path)
			namesIt := len(path) > 1 && path[len(path)-1] == d.Name && slices.Contains(d.Scope, path[0])
			return namesIt || len(path) <= len(d.Scope) && slices.Equal(path, d.Scope[len(d.Scope)-len(path):])
		})
	})
}

var usingWord, namespaceWord = name.Of("using"), name.Of("namespace")

func usingsOf(p *Piece) func() [][]name.ID {
	return sync.OnceValue(func() (paths [][]name.ID) {
		for i, t := range p.Tokens {
			if t.Text != usingWord {
				continue
			}
			var path []name.ID
			for i++; token.At(p.Tokens, i).Kind == token.Ident || token.At(p.Tokens, i).Kind == token.Scope; i++ {
				if word := p.Tokens[i]; word.Kind == token.Ident && word.Text != namespaceWord {
					path = append(path, word.Text)
				}
			}
			if token.At(p.Tokens, i).Kind == ';' && path != nil {
				paths = append(paths, path)
			}
		}
		return paths
	})
}

// Uses reports whether any file brings the model in.
func (p *Project) Uses(model *models.Model) bool {
	return slices.ContainsFunc(p.files, func(f *file) bool { return slices.Contains(f.models, model) })
}

// Mentions reports whether any file holds a name.
func (p *Project) Mentions(word string) bool { return len(p.mentioning(name.Of(word))) > 0 }

// Words returns every identifier of the project. It reads all the files again.
func (p *Project) Words() []string {
	seen := name.Set{}
	var words []string
	for _, f := range p.files {
		if file, _ := f.read(); file != nil {
			for _, t := range token.Lex(file.Text).Tokens {
				if t.Kind == token.Ident && !seen[t.Text] {
					seen[t.Text], words = true, append(words, t.Text.String())
				}
			}
		}
	}
	return words
}
