package engine

import (
	"reflect"
	"slices"

	"github.com/cudalint/cudalint/internal/driver/buildconfig"
)

// Fits reports whether opening the options would give this project again, were the files that they list to hold the same.
// Nothing else may use the project meanwhile.
func (p *Project) Fits(options Options) bool {
	plain := func(o Options) Options {
		o.Flags, o.Overlay, o.Progress = nil, nil, nil
		return o
	}
	files := buildconfig.WithTemplates(options.Files, options.BuildFiles)
	otherFlags := func(path string) bool { return !reflect.DeepEqual(options.Flags(path), p.options.Flags(path)) }
	return reflect.DeepEqual(plain(options), plain(p.options)) && p.index.Size() == len(files) &&
		options.Flags != nil && !slices.ContainsFunc(files, otherFlags) && p.index.UnlistedAsSaved()
}
