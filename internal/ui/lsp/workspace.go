package lsp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/uri"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

// document is a file that is open in the editor.
type document struct {
	uri     uri.URI
	path    string // with its links resolved
	version int32
	text    []byte
}

// changes is what has happened since the last analysis.
type changes struct {
	texts    map[string][]byte // by path; nil for a document that was closed
	reopened bool              // the set of documents differs
	reloaded bool              // anything on disk may differ
}

// workspace is the open documents and their projects. Recording an edit never waits for an analysis.
type workspace struct {
	options lint.Options

	mu        sync.Mutex
	documents map[uri.URI]document
	pending   changes

	analysing sync.Mutex
	plan      *lint.Plan
	engines   map[string]*engine.Project // by root
	latest    *snapshot
}

// snapshot is what was found in one version of the documents.
type snapshot struct {
	documents []document
	findings  map[string][]fixable // by path
	problems  []string             // bad settings, and what was skipped
}

// fixable is a finding whose fix is looked for only when the user asks.
type fixable struct {
	finding.Finding
	fixer *engine.Fixer
}

func newWorkspace(options lint.Options) *workspace {
	options.NoFixes = true
	return &workspace{
		options: options, documents: map[uri.URI]document{}, pending: changes{texts: map[string][]byte{}},
		engines: map[string]*engine.Project{}, latest: &snapshot{},
	}
}

func (w *workspace) set(at uri.URI, version int32, text string) {
	if !at.IsFile() {
		return // without a path it has no project
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	_, known := w.documents[at]
	d := document{at, discover.Resolve(at.FsPath()), version, []byte(text)}
	w.documents[at], w.pending.texts[d.path] = d, d.text
	w.pending.reopened = w.pending.reopened || !known
}

func (w *workspace) close(at uri.URI) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if d, known := w.documents[at]; known {
		delete(w.documents, at)
		w.pending.texts[d.path], w.pending.reopened = nil, true
	}
}

func (w *workspace) reload() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending.reloaded = true
}

func (w *workspace) takeChanges() ([]document, changes) {
	w.mu.Lock()
	defer w.mu.Unlock()
	taken := w.pending
	w.pending = changes{texts: map[string][]byte{}}
	return slices.SortedFunc(maps.Values(w.documents), func(a, b document) int { return strings.Compare(a.path, b.path) }), taken
}

// analyse brings the findings up to date. After an edit, only the edited files are parsed again.
func (w *workspace) analyse() (state *snapshot) {
	w.analysing.Lock()
	defer w.analysing.Unlock()
	documents, changed := w.takeChanges()
	if len(changed.texts) == 0 && !changed.reloaded {
		return w.latest
	}
	state = &snapshot{documents: documents, findings: map[string][]fixable{}}
	w.latest = state
	defer func() {
		if fault := recover(); fault != nil {
			w.plan, state.problems = nil, append(state.problems, fmt.Sprint("internal fault: ", fault))
			clear(w.engines)
		}
	}()
	if err := w.update(documents, changed); err != nil {
		state.problems = []string{err.Error()}
	} else if w.plan != nil {
		w.lint(state)
	}
	return state
}

// update leaves an engine with the documents' text for each project of the plan, and no other.
func (w *workspace) update(documents []document, changed changes) (err error) {
	options, old := w.options, w.engines
	options.Paths, options.Overlay, w.engines = nil, map[string][]byte{}, map[string]*engine.Project{}
	for _, d := range documents {
		options.Paths, options.Overlay[d.path] = append(options.Paths, d.path), d.text
	}
	if len(documents) == 0 {
		w.plan = nil
		return nil
	}
	if w.plan == nil || changed.reopened || changed.reloaded {
		if w.plan, err = lint.Resolve(options); err != nil {
			return err
		}
	}
	for _, p := range w.plan.Projects {
		root, edits := p.Engine.Root, maps.Clone(changed.texts)
		p.Engine.Overlay = options.Overlay
		maps.DeleteFunc(edits, func(path string, _ []byte) bool {
			_, listed := slices.BinarySearch(p.Engine.Files, path)
			return !listed && !discover.Under(root, path)
		})
		switch {
		case old[root] == nil || changed.reloaded:
			w.engines[root] = engine.Open(p.Engine)
		case len(edits) > 0:
			w.engines[root] = old[root].Edited(edits)
		default:
			w.engines[root] = old[root]
		}
	}
	return nil
}

func (w *workspace) lint(state *snapshot) {
	fixers := map[string]*engine.Fixer{}
	result := w.plan.Lint(func(p *lint.Project) engine.Result {
		found := w.engines[p.Engine.Root].Lint(p.Targets)
		for _, path := range p.Targets {
			fixers[path] = found.Fixer
		}
		return found
	})
	for _, f := range result.Findings {
		path := f.At.Span.File.Path
		state.findings[path] = append(state.findings[path], fixable{f.Finding, fixers[path]})
	}
	for _, skip := range result.Skips {
		state.problems = append(state.problems, discover.Relative(result.Dir, skip.Path)+": "+skip.Reason)
	}
}
