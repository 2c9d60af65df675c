package buildconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/driver/buildfile"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// choosePart chooses for a folder that is built by itself. It starts from the choice of the folders around it.
func (c *Config) choosePart(top string, outer *Choice, includes index.Includes) *Choice {
	var own []int
	var built []string
	for dirs := []string{top}; len(dirs) > 0; dirs = dirs[1:] {
		if dir := dirs[0]; dir == top || !c.startsBuild(dir) {
			own, dirs = append(own, c.byFolder[dir]...), append(dirs, c.children[dir]...)
			if c.built[dir] {
				built = append(built, dir)
			}
		}
	}
	own = slices.DeleteFunc(own, func(file int) bool { return c.Standing(file) == index.Lost })
	choice := &Choice{
		Path: top, BackEnd: c.backEndOf(own, outer.BackEnd),
		values: map[name.ID]int64{}, reasons: map[name.ID]Assumption{}, definable: map[name.ID]buildfile.Definition{},
	}
	if choice.BackEnd == outer.BackEnd {
		choice.PerThread = outer.PerThread
		maps.Copy(choice.values, outer.values)
		maps.Copy(choice.reasons, outer.reasons)
		maps.Copy(choice.definable, outer.definable)
	}
	for _, dir := range built {
		c.takeBuild(choice, dir, own)
	}
	s := c.newSearch(choice, own, includes)
	choice.shared = s.testedOutsidePrograms()
	s.assumeByName()
	s.assumeByCode()
	choice.Macros = s.assumptions()
	return choice
}

// chooseVariant returns part itself unless the program is better off with other macros.
func (c *Config) chooseVariant(file int, part *Choice, includes index.Includes) *Choice {
	isOwn := func(id name.ID) bool {
		reason, assumed := part.reasons[id]
		return !part.shared[id] && (!assumed || reason.Evidence == ByCode)
	}
	if !slices.ContainsFunc(c.lexed[file](), func(arm lexedArm) bool { return slices.ContainsFunc(arm.names, isOwn) }) {
		return part
	}
	variant := *part
	variant.Path, variant.values, variant.reasons, variant.Skips = c.files[file].Path, maps.Clone(part.values), maps.Clone(part.reasons), nil
	for _, arm := range c.lexed[file]() {
		for _, id := range arm.names {
			if isOwn(id) {
				delete(variant.values, id)
			}
		}
	}
	s := c.newSearch(&variant, []int{file}, includes)
	s.settled = part.shared
	if s.assumeByCode(); maps.Equal(variant.values, part.values) {
		return part
	}
	variant.Macros = s.assumptions()
	return &variant
}

// backEndOf prefers CUDA wherever one translation unit is written for it.
func (c *Config) backEndOf(files []int, otherwise BackEnd) BackEnd {
	for _, file := range files {
		total := c.files[file].Total()
		if c.files[file].Compiled && total.Native > total.Foreign {
			return CUDA
		}
		if total.Foreign > total.Native {
			otherwise = HIP
		}
	}
	return otherwise
}

// takeBuild adds what the build files of one folder say.
func (c *Config) takeBuild(choice *Choice, dir string, files []int) {
	folder := c.builds[choice.BackEnd].In(dir)
	choice.Skips = append(choice.Skips, folder.Skips...)
	coversAll := len(folder.Definitions) > 0 && !slices.ContainsFunc(files, func(file int) bool {
		return c.files[file].Compiled && !discover.Under(dir, c.files[file].Path) && c.files[file].Total().Calls > 0
	})
	for _, d := range folder.Definitions {
		usual := d.Reach == buildfile.InProject || d.Reach == buildfile.InFolder && coversAll
		if d.Name == buildfile.PerThreadStream || d.Name == perThreadMacro {
			if usual {
				choice.PerThread = d.Path
			}
			continue
		}
		if choice.BackEnd.RoleOf(d.Name).excluded() {
			continue
		}
		id := name.Of(d.Name)
		if _, known := choice.definable[id]; !known || usual {
			choice.definable[id] = d
		}
		if value, ok := c.valueOf(d); ok && usual {
			choice.assume(id, value, ByBuild, d.Path)
		}
	}
}

// valueOf fails for a definition whose value is not made of numbers.
func (c *Config) valueOf(d buildfile.Definition) (value int64, ok bool) {
	ok = !strings.Contains(d.Value, "?")
	value = c.Dialect.Evaluate(preprocess.LexCondition(d.Value), func(name.ID) (int64, bool) {
		ok = false
		return 0, false
	})
	return value, ok
}

func (choice *Choice) assume(id name.ID, value int64, evidence Evidence, path string) {
	choice.values[id], choice.reasons[id] = value, Assumption{id.String(), value, evidence, path}
}
