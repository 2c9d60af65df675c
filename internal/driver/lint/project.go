package lint

import (
	"cmp"
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/savedfile"
	"github.com/cudalint/cudalint/internal/cuda/models"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/baseline"
	"github.com/cudalint/cudalint/internal/driver/compdb"
	"github.com/cudalint/cudalint/internal/driver/discover"
	"github.com/cudalint/cudalint/internal/driver/engine"
)

// project reads the files that a draft's settings name.
func (r *resolver) project(d *draft) (*Project, error) {
	files := d.list((*discover.Tree).Files)
	database, used, err := r.database(d, files)
	if err != nil {
		return nil, err
	}
	model := overlap.Model{KernelTimes: d.settings.KernelTimes}
	if d.settings.Device != "" {
		if model.Profile, err = overlap.LoadProfile(d.settings.Device); err != nil {
			return nil, err
		}
	}
	headers, err := loadModels(d.settings.Models)
	if err != nil {
		return nil, err
	}
	isModel := func(path string) bool { return slices.Contains(d.settings.Models, path) }
	p := &Project{
		Engine: engine.Options{
			Root:        d.root,
			Files:       slices.DeleteFunc(files, isModel),
			BuildFiles:  d.list((*discover.Tree).BuildFiles),
			CUDAVersion: d.settings.CUDAVersion,
			Flags:       func(path string) preprocess.Flags { return d.settings.CompilerFlags(path, database.Units[path]) },
			Wrappers:    d.settings.Wrappers,
			Headers:     headers,
			Model:       model,
			Assumed:     d.settings.Assumed,
			Overlay:     r.Overlay,
			Progress:    r.Progress,
		},
		Targets:  slices.DeleteFunc(slices.Sorted(maps.Keys(d.targets)), isModel),
		Settings: d.settings,
		database: used,
		excludes: func(path string) bool { return d.excluding(path, false) != nil },
		anchor:   cmp.Or(anchorOf(d.root), r.Dir),
	}
	if d.settings.Baseline != "" && r.Rewriting == nil {
		p.baseline, err = baseline.Load(d.settings.Baseline)
	}
	return p, err
}

// database also returns its path, if it describes any of the files.
func (r *resolver) database(d *draft, files []string) (compdb.Database, string, error) {
	path := cmp.Or(d.settings.CompileCommands, d.findDatabase())
	if path == "" {
		return compdb.Database{}, "", nil
	}
	database, err := compdb.Load(path)
	r.skips = append(r.skips, database.Skips...)
	describes := func(file string) bool { _, ok := database.Units[file]; return ok }
	if slices.ContainsFunc(files, describes) {
		return database, database.Path, err
	}
	if len(database.Units) > 0 {
		r.skips = append(r.skips, finding.Skip{Path: path, Reason: "the compilation database names no file of this project; was it written in another folder?"})
	}
	return database, "", err
}

// findDatabase looks in the root, then in each folder that the project was joined from.
func (d *draft) findDatabase() string {
	path := compdb.Find(d.root)
	for _, part := range d.parts {
		path = cmp.Or(path, part.findDatabase())
	}
	return path
}

func loadModels(paths []string) ([]*models.Model, error) {
	loaded := make([]*models.Model, len(paths))
	for i, path := range paths {
		saved, err := savedfile.Read(path)
		if err != nil {
			return nil, err
		}
		if loaded[i], err = models.Parse(path, savedfile.Text(saved)); err != nil {
			return nil, err
		}
	}
	return loaded, nil
}
