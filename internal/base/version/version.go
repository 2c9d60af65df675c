// Package version says which cudalint this is.
package version

import (
	"runtime/debug"
	"strings"
)

// Home is the project's page.
const Home = "https://" + module

const module = "github.com/cudalint/cudalint"

// release is set by the release script. pre-commit and go install pass no linker flags.
var release string

// String returns the version without its leading v.
func String() string {
	return strings.TrimPrefix(find(), "v")
}

func find() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if m.Path == module && strings.HasPrefix(m.Version, "v") {
				return m.Version
			}
		}
	}
	return "0.0.0-dev"
}
