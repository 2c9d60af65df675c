package buildconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
)

// WithTemplates adds to a project's sorted sources the templates of the headers that its build has yet to generate.
func WithTemplates(sources, buildFiles []string) []string {
	all := slices.Clone(sources)
	for _, path := range buildFiles {
		header := preprocess.Generated(path)
		if _, generated := slices.BinarySearch(sources, header); header != "" && !generated {
			all = append(all, path)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// View tells what was chosen for an indexed project.
type View struct {
	config   *Config
	includes index.Includes
}

// Of takes a project whose build came from Project.Choose.
func Of(project *index.Project) View {
	build, includes := project.Build()
	config, _ := build.(*Config)
	return View{config, includes}
}

func (v View) number(path string) (int, bool) {
	return slices.BinarySearchFunc(v.config.files, path, func(f *sketch.File, path string) int { return strings.Compare(f.Path, path) })
}

// Choices returns the choices that hold for some files, sorted. Files with complete flags have none.
func (v View) Choices(paths []string) []*Choice {
	found := map[*Choice]bool{}
	for _, path := range paths {
		if file, ok := v.number(path); ok && !v.config.Stated(path).Complete {
			found[v.config.choiceFor(file, v.includes)] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b *Choice) int { return strings.Compare(a.Path, b.Path) })
}

// Place returns the back end that a file is read for, and OtherBackEnd or OtherPlatform if the file lost to a twin.
func (v View) Place(path string) (BackEnd, Role) {
	file, ok := v.number(path)
	if !ok {
		return CUDA, Feature
	}
	return v.config.partOf(file, v.includes).BackEnd, v.config.verdicts[file].role
}
