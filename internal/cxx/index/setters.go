package index

import (
	"regexp"
	"slices"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/skeleton"
	"github.com/cudalint/cudalint/internal/cxx/token"
)

// mostSetterFiles bounds the files that are searched for what a field or global is assigned.
const mostSetterFiles = 12

// Setters returns the functions that may give a field or global its value.
func (u *Unit) Setters(variable *Decl) []Found {
	return u.functionsNaming(variable, func(d *Decl) bool { return d.maySet(variable.Name) })
}

// SettersOfPart adds to the setters of an object the functions that call a method on it which may set one of its fields.
func (u *Unit) SettersOfPart(object, field *Decl) []Found {
	methods := name.Set{}
	for _, setter := range u.Setters(field) {
		methods[setter.Name] = true
	}
	for grown := field.Class != nil; grown; {
		grown = false
		for _, d := range field.Class.Members {
			if d.Kind == skeleton.Function && !methods[d.Name] && d.callsAny(methods) {
				methods[d.Name], grown = true, true
			}
		}
	}
	return u.functionsNaming(object, func(d *Decl) bool { return d.maySet(object.Name) || d.callsAny(methods) })
}

func (d *Decl) maySet(id name.ID) bool { return maySet(d.Inits, id, true) || maySet(d.Body, id, false) }

func (d *Decl) callsAny(functions name.Set) bool {
	return slices.ContainsFunc(d.Mentions(), func(id name.ID) bool { return functions[id] })
}

// Naming returns the declarations that mention a name, in the files that can see d.
func (u *Unit) Naming(d *Decl, id name.ID) (users []Found) {
	p := u.project
	defining := p.byPath[d.File.Path]
	for _, f := range p.mentioningNear(id, []*file{defining}, func() []*file { return nil }) {
		if !f.closure()[defining] {
			continue
		}
		home := f.home()
		for _, piece := range home.Pieces {
			for _, user := range piece.usersOf(id) {
				users = append(users, Found{user, home.Unit})
			}
		}
	}
	return users
}

func (u *Unit) functionsNaming(variable *Decl, wanted func(*Decl) bool) []Found {
	p := u.project
	defining := p.byPath[variable.File.Path]
	if defining == nil {
		return nil
	}
	var files []*file
	for _, f := range p.mentioningNear(variable.Name, []*file{defining}, func() []*file { return nil }) {
		if (f == defining || len(defining.includers) > 0 && f.closure()[defining]) && (variable.Class == nil || f.namesClassAround(variable)) {
			files = append(files, f)
		}
	}
	slices.SortStableFunc(files, func(a, b *file) int {
		rank := func(f *file) int {
			return flag(stem(f.path) != stem(defining.path))<<20 + distance(defining.path, f.path)
		}
		return rank(a) - rank(b)
	})
	var setters []Found
	for _, f := range files[:min(len(files), mostSetterFiles)] {
		home := f.home()
		for _, piece := range home.Pieces {
			for _, d := range piece.usersOf(variable.Name) {
				if d.Kind == skeleton.Function && wanted(d) {
					setters = append(setters, Found{d, home.Unit})
				}
			}
		}
	}
	return setters
}

// namesClassAround reports whether a file names a field's class, or a class that this is nested in.
func (f *file) namesClassAround(field *Decl) bool {
	for class := field.Class; class != nil; class = class.Class {
		if f.words.has(hashWord(class.Name.String())) {
			return true
		}
	}
	return false
}

// IsSet reports whether a field or global has any setter.
func (f Found) IsSet() bool {
	return f.Unit.project.answer(question{topic: "set", decl: f.Decl}, func() bool { return len(f.Unit.Setters(f.Decl)) > 0 })
}

var growing = name.SetOf("push_back", "emplace_back", "reset")

// maySet looks for the name being assigned, initialized, grown, or passed by address or to a function that makes things.
func maySet(tokens []token.Token, id name.ID, initializers bool) bool {
	for i, t := range tokens {
		if t.Text != id {
			continue
		}
		before, after := i-1, i+1
		for k := token.At(tokens, before).Kind; (k == '.' || k == token.Arrow) && before > 0; k = token.At(tokens, before).Kind {
			if before--; tokens[before].Kind == ']' {
				for before > 0 && tokens[before].Kind != '[' {
					before--
				}
				before--
			}
			before--
		}
		for token.At(tokens, before).Kind == '(' && token.At(tokens, before-1).Kind == '&' {
			before--
		}
		for token.At(tokens, after).Kind == '[' {
			after = max(after, token.Closer(tokens, after)) + 1
		}
		next := token.At(tokens, after)
		switch {
		case next.Kind == '=', token.At(tokens, before).Kind == '&', initializers && (next.Kind == '(' || next.Kind == '{'),
			next.Kind == '.' && growing[token.At(tokens, after+1).Text], token.At(tokens, before).Kind == ':' && next.Kind == ')',
			token.At(tokens, before).Kind == '(' && makes(tokens, before-1):
			return true
		}
	}
	return false
}

var making = regexp.MustCompile(`(?i)alloc|create|register`)

func makes(tokens []token.Token, callee int) bool {
	t := token.At(tokens, callee)
	return t.Kind == '>' || t.Kind == token.Ident && making.MatchString(t.Text.String())
}

// MaySetStreams reports whether any file that can see the declaration, or that its file includes, gives a library's handle a stream.
func (f Found) MaySetStreams() bool {
	return f.Unit.project.answer(question{topic: "streams set", decl: f.Decl}, f.maySetStreams)
}

func (f Found) maySetStreams() bool {
	p := f.Unit.project
	defining := p.byPath[f.File.Path]
	if defining == nil || len(p.described) > 0 {
		return true
	}
	return slices.ContainsFunc(p.options.Dialect.StreamSetters, func(call string) bool {
		return slices.ContainsFunc(p.mentioning(name.Of(call)), func(user *file) bool {
			return user.closure()[defining] || defining.closure()[user] || slices.ContainsFunc(defining.includes, func(header *file) bool { return user.closure()[header] })
		})
	})
}
