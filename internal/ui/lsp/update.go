package lsp

import (
	"hash/maphash"
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
)

// update leaves the engine with the documents' text, and after a save with what is on disk.
// A model is a setting, and so is read when it is saved.
func (p *project) update(options engine.Options, changed changes) {
	edits := maps.Clone(changed.texts)
	maps.DeleteFunc(edits, func(path string, _ []byte) bool {
		_, listed := slices.BinarySearch(options.Files, path)
		isModel := slices.ContainsFunc(options.Headers, func(m *models.Model) bool { return m.Path == path })
		return isModel || !listed && !discover.Under(options.Root, path)
	})
	for path := range edits {
		delete(p.saved, path) // a document that is closed is read as it is then
	}
	if p.engine == nil || changed.reloaded {
		was := p.saved
		p.saved = digestsOf(slices.Concat(options.Files, options.BuildFiles))
		differs := func(path string) bool { return was[path] != p.saved[path] }
		if p.engine == nil || slices.ContainsFunc(options.BuildFiles, differs) || !p.engine.Fits(options) {
			p.engine = engine.Open(options)
			return
		}
		for _, path := range options.Files {
			if _, open := options.Overlay[path]; !open && differs(path) {
				edits[path] = nil
			}
		}
	}
	if len(edits) > 0 {
		p.engine = p.engine.Revised(edits)
	}
}

// digests tells the saved versions of files apart, by path. Times of change are too coarse for that.
type digests map[string]uint64

var digestSeed = maphash.MakeSeed()

func digestsOf(paths []string) digests {
	sums := make([]uint64, len(paths))
	parallel.Each(paths, func(i int, path string) {
		saved, err := savedfile.Read(path)
		if err != nil {
			saved = []byte(err.Error()) // which the engine reports
		}
		sums[i] = maphash.Bytes(digestSeed, saved)
	})
	all := digests{}
	for i, path := range paths {
		all[path] = sums[i]
	}
	return all
}
