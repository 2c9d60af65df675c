package lsp

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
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
	projects  map[string]*project // by root
	latest    *snapshot
}

// project is what is kept between edits for the documents of one root. Each has its own, so that
// bad settings or a fault in one leave the others' findings in place.
type project struct {
	plan   *lint.Plan
	engine *engine.Project // nil if the documents are all excluded
	saved  digests         // of the files that the engine was given
}

// snapshot is what was found in one version of the documents.
type snapshot struct {
	documents []document
	findings  map[string][]fixable      // by path
	skips     map[string][]finding.Skip // those at a line of a document, by path
	problems  []string                  // bad settings, and the other skips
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
		latest: &snapshot{},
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

// analyse brings the findings up to date. After an edit, only what rests on the edited text is worked out again.
func (w *workspace) analyse() *snapshot {
	w.analysing.Lock()
	defer w.analysing.Unlock()
	return w.catchUp()
}

// catchUp is analyse for one who holds the lock. The snapshot's fixers serve only for as long as it is held.
func (w *workspace) catchUp() *snapshot {
	documents, changed := w.takeChanges()
	if len(changed.texts) == 0 && !changed.reloaded {
		return w.latest
	}
	state := &snapshot{documents: documents, findings: map[string][]fixable{}, skips: map[string][]finding.Skip{}}
	options, byRoot := w.options, map[string][]string{}
	options.Overlay = map[string][]byte{}
	for _, d := range documents {
		root := cmp.Or(discover.Root(filepath.Dir(d.path)), filepath.Dir(d.path))
		options.Overlay[d.path], byRoot[root] = d.text, append(byRoot[root], d.path)
	}
	old := w.projects
	w.projects, w.latest = map[string]*project{}, state
	for _, root := range slices.Sorted(maps.Keys(byRoot)) {
		options.Paths = byRoot[root]
		p := cmp.Or(old[root], &project{})
		if err := p.analyse(options, changed, state); err != nil {
			state.problems = append(state.problems, err.Error())
		} else {
			w.projects[root] = p
		}
	}
	return state
}

// analyse adds the findings of the options' paths to a snapshot. After an error the project is of no further use.
func (p *project) analyse(options lint.Options, changed changes, state *snapshot) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal fault: %v", fault)
		}
	}()
	if p.plan == nil || changed.reopened || changed.reloaded {
		if p.plan, err = lint.Resolve(options); err != nil {
			return err
		}
	}
	if len(p.plan.Projects) == 0 {
		p.engine = nil // it would miss the edits from here on
	}
	var fixer *engine.Fixer
	result := p.plan.Lint(func(planned *lint.Project) engine.Result {
		planned.Engine.Overlay, planned.Engine.Revisable = options.Overlay, true
		p.update(planned.Engine, changed)
		found := p.engine.Lint(planned.Targets)
		fixer = found.Fixer
		return found
	})
	for _, f := range result.Findings {
		path := f.At.Span.File.Path
		state.findings[path] = append(state.findings[path], fixable{f.Finding, fixer})
	}
	for _, skip := range result.Skips {
		// A comment is unclosed for as long as it is being typed, which deserves no message.
		if _, open := options.Overlay[skip.Path]; open && skip.Line > 0 && !skip.Fault {
			state.skips[skip.Path] = append(state.skips[skip.Path], skip)
		} else {
			state.problems = append(state.problems, discover.Relative(result.Dir, skip.Path)+": "+skip.Reason)
		}
	}
	return nil
}
