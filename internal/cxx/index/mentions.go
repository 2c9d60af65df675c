package index

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
)

// mostScans is the number of names for which asking every file costs less than indexing all their words.
const mostScans = 512

// mentions finds the files that hold a name. A run on one file asks for a few names, and one on the
// whole project for so many that asking every file each time would be quadratic.
type mentions struct {
	known parallel.Memo[name.ID, []*file]
	scans atomic.Int64

	once   sync.Once
	starts []int32 // for each bucket of hashes, where its files start in owners
	owners []int32

	revised []*file // they may hold words that the buckets do not know of
}

// mentioning returns the files that hold a name, in order.
func (p *Project) mentioning(id name.ID) []*file {
	m := &p.mentions
	return m.known.Get(id, func() (found []*file) {
		h := hashWord(id.String())
		try := func(f *file) {
			if f.words.has(h) && (found == nil || found[len(found)-1] != f) {
				found = append(found, f)
			}
		}
		if m.scans.Add(1) <= mostScans {
			for _, f := range p.files {
				try(f)
			}
			return found
		}
		m.once.Do(func() { m.build(p.files) })
		for _, number := range m.owners[m.starts[m.bucket(h)]:m.starts[m.bucket(h)+1]] {
			try(p.files[number])
		}
		for _, f := range m.revised {
			try(f)
		}
		return inOrder(found)
	})
}

func (m *mentions) bucket(h wordHash) wordHash { return h % wordHash(len(m.starts)-1) }

// bucketsPerFile leaves few files in a bucket beside those that hold its commonest word.
const bucketsPerFile = 64

// build sorts the files into buckets by counting. It fills each from its end, which leaves starts at the beginnings.
func (m *mentions) build(files []*file) {
	m.starts = make([]int32, len(files)*bucketsPerFile+2)
	for _, f := range files {
		for _, h := range f.words {
			if h != 0 {
				m.starts[m.bucket(h)]++
			}
		}
	}
	for i := 1; i < len(m.starts); i++ {
		m.starts[i] += m.starts[i-1]
	}
	m.owners = make([]int32, m.starts[len(m.starts)-1])
	for number := len(files) - 1; number >= 0; number-- {
		for _, h := range files[number].words {
			if h != 0 {
				start := &m.starts[m.bucket(h)]
				*start--
				m.owners[*start] = int32(number)
			}
		}
	}
}

// fewFiles is a number of files that costs less to go through than to narrow down.
const fewFiles = 32

// mentioningNear returns, in order, some files that hold a name: at least those that are or include one of headers,
// and those in more. It spares a common name's every declaration a walk over all its files.
func (p *Project) mentioningNear(id name.ID, headers []*file, more func() []*file) []*file {
	all := p.mentioning(id)
	if len(all) <= fewFiles {
		return all
	}
	near, taken := slices.DeleteFunc(slices.Clone(headers), func(f *file) bool { return f == nil }), map[*file]bool{}
	for i := 0; i < len(near); i++ {
		if f := near[i]; !taken[f] {
			if len(near)+len(f.includers) > len(all) {
				return all
			}
			taken[f], near = true, append(near, f.includers...)
		}
	}
	h := hashWord(id.String())
	return inOrder(slices.DeleteFunc(append(near, more()...), func(f *file) bool { return !f.words.has(h) }))
}
