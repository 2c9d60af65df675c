package buildconfig

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sketch"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

// rivalry is a choice between files whose paths differ in one word, as targets/hip and targets/cuda do.
type rivalry struct {
	role            Role
	losers, winners []string
}

var rivalries = []rivalry{
	{OtherBackEnd, []string{"hip", "rocm", "amd", "sycl", "dpcpp", "musa", "opencl", "metal", "vulkan", "stub", "stubs", "nocuda", "nogpu"}, []string{"cuda", "cu", "nvidia", "gpu"}},
	{OtherPlatform, []string{"win", "win32", "windows", "darwin", "macos", "osx", "android"}, []string{"linux", "posix", "unix"}},
}

var pathWord = regexp.MustCompile(`[a-z0-9]+`)

// ranking finds the files that lose to a twin.
type ranking struct {
	present  map[string]bool // each folder, and each file without its extension, in lower case from the root
	programs map[string]bool // those of them that hold a main
}

// rank sets c.verdicts.
func (c *Config) rank() {
	r := ranking{map[string]bool{}, map[string]bool{}}
	keys := make([]string, len(c.files))
	for i, f := range c.files {
		relative, _ := discover.Within(c.Root, f.Path)
		keys[i] = strings.ToLower(strings.TrimSuffix(relative, filepath.Ext(relative)))
		for key := keys[i]; key != "" && (!r.present[key] || f.Program); key = parentKey(key) {
			r.present[key], r.programs[key] = true, r.programs[key] || f.Program
		}
		// x.cu is the twin of x.hip and of x_hip.cpp.
		r.present[keys[i]+".cu"] = r.present[keys[i]+".cu"] || strings.EqualFold(filepath.Ext(f.Path), ".cu")
	}
	known := map[string]verdict{"": {}}
	var judge func(key string) verdict
	judge = func(key string) verdict {
		v, ok := known[key]
		if !ok {
			if v = judge(parentKey(key)); v.standing != index.Lost {
				v = r.judge(key, v)
			}
			known[key] = v
		}
		return v
	}
	c.verdicts = make([]verdict, len(c.files))
	for i, f := range c.files {
		v := judge(keys[i])
		if strings.EqualFold(filepath.Ext(f.Path), ".hip") && r.present[keys[i]+".cu"] && !f.Program {
			v = verdict{index.Lost, OtherBackEnd}
		}
		if v.standing == index.Lost && (callsCUDA(f) || c.Stated(f.Path).Complete) {
			v = verdict{}
		}
		c.verdicts[i] = v
	}
}

// verdict is a file's standing, and for one that lost, whether to a back end or a platform.
type verdict struct {
	standing index.Standing
	role     Role
}

// callsCUDA keeps a file that is named for another back end or platform, but is CUDA code all the same.
func callsCUDA(f *sketch.File) bool {
	total := f.Total()
	return f.Compiled && total.Calls > 0 && total.Native > total.Foreign && !f.Arms[0].StandsIn
}

func parentKey(key string) string { return key[:max(0, strings.LastIndexByte(key, '/'))] }

func (r ranking) judge(key string, outer verdict) verdict {
	start := strings.LastIndexByte(key, '/') + 1
	for _, at := range pathWord.FindAllStringIndex(key[start:], -1) {
		before, word, after := key[:start+at[0]], key[start+at[0]:start+at[1]], key[start+at[1]:]
		for _, rivalry := range rivalries {
			if slices.Contains(rivalry.winners, word) {
				outer.standing = index.Preferred
			}
			// A folder with a program of its own is not an alternative to its twin, but stands beside it.
			if !slices.Contains(rivalry.losers, word) || r.programs[key] {
				continue
			}
			twin := rivalry.role == OtherBackEnd && r.present[strings.TrimRight(before, "_-.")+after+".cu"]
			for _, winner := range rivalry.winners {
				twin = twin || r.present[before+winner+after]
			}
			if twin {
				return verdict{index.Lost, rivalry.role}
			}
		}
	}
	return outer
}
