package lint

import (
	"path/filepath"
	"runtime"
	"slices"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/driver/outline"
	"github.com/cudalint/cudalint/internal/driver/suppress"
	"golang.org/x/sync/errgroup"
)

// review applies a project's rule selection, levels and suppression comments to what the engine found.
type review struct {
	*Project
	files      map[string]*reviewedFile
	kept       []Finding
	suppressed int
}

type reviewedFile struct {
	outline  *outline.Outline
	comments *suppress.Comments
	hashes   map[int32][]string // of the statements of each function, by its start
}

func newReviewedFile(file *source.File) *reviewedFile {
	o := outline.Scan(file)
	return &reviewedFile{o, suppress.Parse(o), map[int32][]string{}}
}

func (r *review) file(f *source.File) *reviewedFile {
	if r.files[f.Path] == nil {
		r.files[f.Path] = newReviewedFile(f)
	}
	return r.files[f.Path]
}

func (p *Project) review(found engine.Result) *review {
	r := &review{Project: p, files: map[string]*reviewedFile{}}
	for _, f := range found.Findings {
		r.consider(f)
	}
	for _, file := range r.commentedTargets(found.Skips) {
		path := file.outline.File.Path
		r.files[path] = file
		cutShort := slices.ContainsFunc(found.Skips, func(s finding.Skip) bool { return s.Path == path })
		for _, f := range file.comments.Unused(func(rule string) bool { return !cutShort && p.Settings.Enabled(rule, path) }) {
			r.consider(f)
		}
	}
	return r
}

func (r *review) consider(f finding.Finding) {
	path := f.At.Span.File.Path
	if !r.Settings.Enabled(f.Rule, path) || r.excludes(path) {
		return
	}
	file := r.file(f.At.Span.File)
	// Both comments count as used.
	here, atCause := file.comments.Silences(&f), f.Cause != nil && r.file(f.Cause.At.Span.File).comments.Silences(&f.Cause.Finding)
	if here || atCause {
		r.suppressed++
		return
	}
	kept := Finding{Finding: f, identity: r.identify(&f), found: f.Level}
	kept.Level = r.Settings.LevelOf(&f)
	if f.Cause != nil && r.answersFor(&f.Cause.Finding) {
		kept.cause = r.identify(&f.Cause.Finding)
	} else {
		kept.Cause = nil
	}
	r.kept = append(r.kept, kept)
}

// answersFor reports whether a finding is of a kind, and in a file, that the run was asked about.
func (r *review) answersFor(f *finding.Finding) bool {
	path := f.At.Span.File.Path
	_, isTarget := slices.BinarySearch(r.Targets, path)
	return isTarget && r.Settings.Enabled(f.Rule, path)
}

func (r *review) identify(f *finding.Finding) baseline.Identity {
	file := f.At.Span.File
	outline := r.file(file).outline
	return baseline.Identify(f.Rule, filepath.ToSlash(discover.Relative(r.anchor, file.Path)), f.Function, outline.Code(outline.Statement(f.At.Span)))
}

// commentedTargets returns the targets that may hold stale comments, which a file without findings can too.
func (r *review) commentedTargets(skips []finding.Skip) []*reviewedFile {
	files := make([]*reviewedFile, len(r.Targets))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, path := range r.Targets {
		skippedWhole := slices.ContainsFunc(skips, func(s finding.Skip) bool { return s.Path == path && s.Line == 0 })
		if skippedWhole || !r.Settings.Enabled(suppress.UnusedRule, path) {
			continue
		}
		if files[i] = r.files[path]; files[i] == nil {
			group.Go(func() error {
				files[i] = r.readCommented(path)
				return nil
			})
		}
	}
	_ = group.Wait() // none fails
	return slices.DeleteFunc(files, func(f *reviewedFile) bool { return f == nil })
}

// readCommented returns nil for a file that cannot be read, since the engine has reported it.
func (r *review) readCommented(path string) *reviewedFile {
	saved, unsaved := r.Engine.Overlay[path]
	if !unsaved {
		saved, _ = savedfile.Read(path)
	}
	if file := source.NewFile(path, saved); suppress.MayHold(file.Text) && !source.IsBinary(file.Text) {
		return newReviewedFile(file)
	}
	return nil
}
