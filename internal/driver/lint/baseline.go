package lint

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/outline"
	"github.com/cudalint/cudalint/rules"
)

// occurrence adds to a finding's identity what tells it from others of that identity.
func (r *review) occurrence(f *Finding) *baseline.Occurrence {
	file := r.file(f.At.Span.File)
	function := file.outline.Function(f.At.Span.Start)
	o := &baseline.Occurrence{Identity: f.identity, Level: f.found, Statements: []string{f.identity.Statement}}
	if len(function) > 0 {
		o.Statements = file.hashesOf(function)
		o.Index = min(len(function)-1, sort.Search(len(function), func(i int) bool { return function[i].End > f.At.Span.Start }))
	}
	o.Former = baseline.FormerHashes(file.outline.Statement(f.At.Span).Text(), func(text string) string {
		alone := &source.File{Text: []byte(text)}
		return outline.Scan(alone).Code(source.Span{End: int32(len(text))})
	})
	// What advice points at besides its line is an illustration, and changes with the estimates.
	if rules.ByID(f.Rule).Group == rules.Overlap {
		return o
	}
	ends := slices.Clone(f.Unshown)
	for _, place := range f.Related {
		ends = append(ends, place.Span)
	}
	for _, end := range ends {
		if end.Valid() {
			other := r.file(end.File).outline
			o.Ends = append(o.Ends, baseline.Hash(other.Code(other.Statement(end))))
		}
	}
	return o
}

func (f *reviewedFile) hashesOf(function []source.Span) []string {
	hashes, known := f.hashes[function[0].Start]
	if !known {
		hashes = make([]string, len(function))
		for i, statement := range function {
			if code := f.outline.Code(statement); len(code) > 1 {
				hashes[i] = baseline.Hash(code)
			}
		}
		f.hashes[function[0].Start] = hashes
	}
	return hashes
}

// anchorOf returns where the paths in identities start for the files of a folder, or "" for the working directory.
func anchorOf(dir string) string { return cmp.Or(discover.GitRoot(dir), discover.Root(dir)) }

// looksFor reports whether a run on the project would find a rule's findings in a file.
func (p *Project) looksFor(rule, path string, skips []finding.Skip) bool {
	_, target := slices.BinarySearch(p.Targets, path)
	return target && p.Settings.Enabled(rule, path) && !slices.ContainsFunc(skips, func(s finding.Skip) bool { return s.Path == path && s.Line == 0 })
}

// rewrite returns the baseline that accepts a run's findings, and keeps the old entries that the run says nothing about.
func (plan *Plan) rewrite(found []*baseline.Occurrence, skips []finding.Skip) baseline.Baseline {
	// Projects can share a baseline, and an entry does not say whose it is.
	home := cmp.Or(anchorOf(filepath.Dir(plan.rewriting.Path)), filepath.Dir(plan.rewriting.Path))
	anchors := append([]string{home}, plan.nestedRoots...)
	for _, p := range plan.Projects {
		anchors = append(anchors, p.anchor)
	}
	rewritten := plan.rewriting.Old.Without(func(id baseline.Identity) bool {
		var files []string
		for _, anchor := range anchors {
			if path := filepath.Join(anchor, filepath.FromSlash(id.Path)); exists(path) {
				files = append(files, path)
			}
		}
		if files == nil {
			return plan.wouldCover(id, home)
		}
		return !slices.ContainsFunc(files, func(path string) bool {
			return !slices.ContainsFunc(plan.Projects, func(p *Project) bool { return p.looksFor(id.Rule, path, skips) })
		})
	})
	// A finding elsewhere is reported if one of its ends is in a target, and may have its entry already.
	kept := rewritten.Clone()
	for _, o := range found {
		if !kept.Take(o) {
			rewritten.Add(o)
		}
	}
	return rewritten
}

// wouldCover reports whether the run is on the place of a file that is gone. A project within
// the baseline's own cannot tell, since the entry may be that of a neighbour.
func (plan *Plan) wouldCover(id baseline.Identity, home string) bool {
	return slices.ContainsFunc(plan.Projects, func(p *Project) bool {
		path := filepath.Join(p.anchor, filepath.FromSlash(id.Path))
		named := slices.ContainsFunc(plan.folders, func(dir string) bool { return discover.Under(dir, path) })
		return named && p.Settings.Enabled(id.Rule, path) && (p.anchor == home || !discover.Under(home, p.anchor))
	})
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
