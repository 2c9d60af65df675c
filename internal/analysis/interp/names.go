package interp

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/ir"
)

// A name may silence a finding, never raise one.
var (
	waitLike        = regexp.MustCompile(`(?i)(^|[^a])sync|wait|finish|fence|drain|block_?until|swap_?buffers|^present$|^rocblas_get_(vector|matrix)$`)
	hostBarrier     = regexp.MustCompile(`^(MPI_|pthread_|omp_|__sync)|sync_with_stdio|^waitKey$`)
	deviceLike      = regexp.MustCompile(`(?i)(set|select|use|choose|find).*(device|gpu)|(device|cuda)(guard|scope)`)
	signalLike      = regexp.MustCompile(`^pthread_(cond|barrier)_.*wait|atomic|^__sync_`)
	AssertLike      = regexp.MustCompile(`(?i)assert|check`)
	pinLike         = regexp.MustCompile(`(?i)regist|(^|_)pin|pinned`)
	PolicyLike      = regexp.MustCompile(`(?i)policy|(^|_)exec($|_)`)
	EnvironmentLike = regexp.MustCompile(`(?i)(^|_)env($|_)`)
	traitsByName    sync.Map
)

// NameTraits is what an unknown function's name suggests.
type NameTraits struct{ waits, MeetsThreads, Pins, SetsDevice, RelaxesCapture bool }

func TraitsOf(id name.ID) NameTraits {
	known, ok := traitsByName.Load(id)
	if !ok {
		word := id.String()
		known = NameTraits{
			waits: waitLike.MatchString(word) && !hostBarrier.MatchString(word), MeetsThreads: signalLike.MatchString(word),
			Pins: pinLike.MatchString(word), SetsDevice: deviceLike.MatchString(word), RelaxesCapture: strings.Contains(word, "StreamCaptureMode"),
		}
		traitsByName.Store(id, known)
	}
	traits, _ := known.(NameTraits)
	return traits
}

// Spells reports whether the call's i-th argument is a variable, field, call or object whose own name matches.
func (s Site) Spells(i int, pattern *regexp.Regexp) bool {
	if s.Expr == nil || i < 0 || i >= len(s.Expr.Args) {
		return false
	}
	x := s.Expr.Args[i]
	if call, ok := x.(*ir.Call); ok {
		x = call.Func
	}
	switch x := x.(type) {
	case *ir.Name:
		return pattern.MatchString(x.Name.String())
	case *ir.Member:
		return pattern.MatchString(x.Name.String())
	case *ir.List:
		return x.Type != nil && len(x.Type.Path) > 0 && pattern.MatchString(x.Type.Path[len(x.Type.Path)-1].Name.String())
	}
	return false
}

func MentionsWait(d *index.Decl) bool { return slices.ContainsFunc(d.Mentions(), SoundsLikeWait) }

func SoundsLikeWait(id name.ID) bool { return TraitsOf(id).waits }
