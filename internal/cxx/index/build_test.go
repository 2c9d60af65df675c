package index

import (
	"testing"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/preprocess"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
)

type plainBuild struct{}

func (plainBuild) Standing(int) Standing                { return Neutral }
func (plainBuild) Flags(int, Includes) preprocess.Flags { return preprocess.Flags{} }

func plainOptions(files ...string) Options {
	return Options{
		Files: files, Overlay: map[string][]byte{},
		Dialect: &Dialect{
			Toolchain: preprocess.Toolchain{DeviceMacros: []preprocess.MacroFlag{{Name: "ON_DEVICE"}}},
			Marks:     func([]byte) sketch.Marks { return 0 },
		},
		Flags:  func(string) preprocess.Flags { return preprocess.Flags{} },
		Choose: func([]*sketch.File) Build { return plainBuild{} },
	}
}

func TestBuildIsChosenAgainOnlyAfterAnEditThatBearsOnIt(t *testing.T) {
	options, chosen := plainOptions("/a.cu"), 0
	options.Overlay["/a.cu"] = []byte("#ifdef A\nvoid f() { g(); }\n#endif")
	options.Choose = func([]*sketch.File) Build { chosen++; return plainBuild{} }
	p := Open(options).Edited(map[string][]byte{"/a.cu": []byte("\n#ifdef A\nvoid f() { int i = g(); }\n#endif")})
	if chosen != 1 {
		t.Errorf("chosen %d times after an edit within a function", chosen)
	}
	if p.Edited(map[string][]byte{"/a.cu": []byte("#ifdef B\nvoid f() { g(); }\n#endif")}); chosen != 2 {
		t.Errorf("chosen %d times after an edit of a condition", chosen)
	}
}

func TestOnDevice(t *testing.T) {
	options := plainOptions("/a.cu")
	options.Overlay["/a.cu"] = []byte("#ifdef ON_DEVICE\n#define STEP a\n#else\n#define STEP b\n#endif\nvoid f() { STEP; }\nvoid g() { c; }")
	unit := Open(options).Home("/a.cu").Unit
	f, g := Found{unit.Lookup(name.Of("f"))[0], unit}, Found{unit.Lookup(name.Of("g"))[0], unit}
	if host, device := f.Mentions(), f.OnDevice().Mentions(); host[0].String() != "b" || device[0].String() != "a" || g.OnDevice() != g.Decl {
		t.Errorf("f names %v on the host and %v on the device", host, device)
	}
}
