package report

import (
	"fmt"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/driver/buildconfig"
)

// builds lists what was assumed about each part of the project, and why.
func (p *printer) builds(choices []*buildconfig.Choice) {
	for _, choice := range choices {
		assume := func(what, why string) {
			fmt.Fprintf(p, "%s: assumed: %s, %s\n", p.path(choice.Path), printable.Escape(what), why)
		}
		if choice.BackEnd != buildconfig.CUDA {
			assume(string(choice.BackEnd), "since no file is written for CUDA")
		}
		if choice.PerThread != "" {
			assume("--default-stream per-thread", "as in "+p.path(choice.PerThread))
		}
		for _, macro := range choice.Macros {
			flag := fmt.Sprintf("-D%s=%d", macro.Name, macro.Value)
			switch macro.Evidence {
			case buildconfig.ByBuild:
				assume(flag, "as in "+p.path(macro.Path))
			case buildconfig.ByName:
				assume(flag, "which selects this back end or platform")
			case buildconfig.ByCode:
				assume(flag, "for the GPU code in "+p.path(macro.Path))
			}
		}
	}
}
