package index

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/limit"
	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
)

// content is what depends on a file's bytes alone, so that it outlives an edit of another file.
type content struct {
	summary
	path    string
	overlay []byte
	dialect *Dialect
	model   *models.Model // nil for a file of the project
	skip    *finding.Skip

	once        sync.Once
	lexed       *preprocess.File
	holdersOnce sync.Once
	holders     map[name.ID][]name.ID
	pieces      parallel.Memo[*preprocess.Piece, *Piece]
}

func newContent(path string, overlay []byte, dialect *Dialect) *content {
	c := &content{path: path, overlay: overlay, dialect: dialect, summary: summary{sketch: sketch.NewBuilder(path, nil).File}}
	var file *source.File
	if file, c.skip = c.read(); file != nil {
		c.summary = c.scan(file)
	}
	return c
}

func (c *content) scan(file *source.File) summary {
	s := scan(c.path, file.Text, c.dialect.Marks)
	s.signals = s.signals || hasExtension(c.path, c.dialect.DeviceExtensions...)
	return s
}

func (c *content) read() (*source.File, *finding.Skip) {
	saved := c.overlay
	if saved == nil {
		info, err := os.Stat(c.path)
		switch {
		case err != nil:
		case !info.Mode().IsRegular():
			return nil, &finding.Skip{Path: c.path, Reason: "not a regular file"}
		case info.Size() > limit.FileBytes:
			return nil, &finding.Skip{Path: c.path, Reason: limit.Exceeded("bytes in a file", limit.FileBytes)}
		default:
			saved, err = os.ReadFile(c.path)
		}
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return nil, &finding.Skip{Path: c.path, Reason: "cannot be read: " + pathErr.Err.Error(), Fault: true}
		}
	}
	file := source.NewFile(c.path, saved)
	if source.IsBinary(file.Text) {
		return nil, &finding.Skip{Path: c.path, Reason: "a binary file"}
	}
	return file, nil
}

// load reads the file again: keeping every file's text from the scan would cost more than the few that are needed.
func (c *content) load() *preprocess.File {
	c.once.Do(func() {
		if file, _ := c.read(); file != nil {
			c.lexed = preprocess.NewFile(file)
		}
	})
	return c.lexed
}

// file is a source file's place in a project.
type file struct {
	*content
	number     int    // its place in Project.files
	includedAs string // its path, or for a template that of its header
	standing   Standing
	includes   []*file
	included   []int32 // for each include of the sketch, the number of its file, or -1
	includers  []*file
	models     []*models.Model // those that its unit uses

	closure func() map[*file]bool // itself and all that it may include
	unit    func() *Unit
	device  func() *preprocess.Unit // its unit in the device pass
	home    func() Home

	lodgings func() []*file // other units in which a header's declarations may be resolved for all their users
}

func hasExtension(path string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}

func isCompiled(path string) bool {
	return hasExtension(path, ".cu", ".hip", ".c", ".cc", ".cpp", ".cxx", ".c++")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// folderUp is the distance of one step up, which outweighs any number of steps down.
const folderUp = 1000

// distance counts the folders between two files: first those above from, then those down to to.
func distance(from, to string) int {
	shared := 0
	for i := 0; i < len(from) && i < len(to) && from[i] == to[i]; i++ {
		if from[i] == filepath.Separator {
			shared = i
		}
	}
	const separator = string(filepath.Separator)
	return folderUp*strings.Count(from[shared+1:], separator) + strings.Count(to[shared+1:], separator)
}

// nearest returns the files that share the longest path with from.
func nearest(from string, files []*file) []*file {
	var best []*file
	least := 0
	for _, f := range files {
		switch d := distance(from, f.path) / folderUp; {
		case best == nil || d < least:
			best, least = []*file{f}, d
		case d == least:
			best = append(best, f)
		}
	}
	// A file beside it comes before one in a folder beside it.
	beside := slices.DeleteFunc(slices.Clone(best), func(f *file) bool { return distance(from, f.path) > 0 })
	if len(beside) > 0 {
		return beside
	}
	return best
}
