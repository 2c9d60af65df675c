package buildconfig

import (
	"regexp"
	"strings"

	"github.com/cudalint/cudalint/internal/base/parallel"
)

// BackEnd is a way to program a GPU that can be analysed.
type BackEnd string

// The back ends.
const (
	CUDA BackEnd = "CUDA"
	HIP  BackEnd = "HIP"
)

// Role is what a macro's or an option's name says that it selects.
type Role uint8

// The roles. A name can only keep a macro from being assumed, or turn on code that the chosen back end needs.
const (
	Feature       Role = iota // nothing in particular
	ThisBackEnd               // as USE_CUDA
	ThisPlatform              // as OS_LINUX
	OtherBackEnd              // as USE_SYCL or CPU_ONLY
	OtherPlatform             // as _WIN32
	Debugging                 // a wait that only a debug build has must stay out
	CompilersOwn              // as __clang__
)

func words(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(^|_)(` + alternatives + `)(_|$)`)
}

func switchFor(backEnd string) *regexp.Regexp {
	return regexp.MustCompile(`(^|_)(USE|USING|WITH|HAVE|HAS|ENABLE|BUILD|TARGET|BACKEND|GOOGLE)_?(` + backEnd + `)$|` +
		`(^|_)(` + backEnd + `)(TOOLKIT)?_(ENABLED?|AVAILABLE|FOUND|SUPPORT|BACKEND|BUILD)$|^(` + backEnd + `)$`)
}

var (
	switches = map[BackEnd]*regexp.Regexp{CUDA: switchFor(`CUDA|(MULTI_?)?GPU`), HIP: switchFor(`HIP|ROCM|(MULTI_?)?GPU`)}
	// The words of each back end, which are another's to the other.
	backEndWords = map[BackEnd]*regexp.Regexp{
		CUDA: words(`CUDA|CUDACC|NVCC|NVIDIA`),
		HIP:  words(`(USE)?HIP(CC|BLAS|BLASLT|FFT|RAND|SPARSE|SOLVER|RTC)?|ROC(M|BLAS|FFT|RAND|SPARSE|SOLVER)|AMD|HCC|MIOPEN`),
	}
	otherBackEnds = words(`SYCL|DPCPP|ONEAPI|MUSA|MUSACC|OPENCL|METAL|VULKAN|CANN|ASCEND|MLU|NPU|XPU|XLA|MPS_BACKEND|` +
		`(NO|WITHOUT|DISABLE)_?(CUDA|GPU)|CPU_?ONLY|ONLY_?CPU|(CUDA|GPU)_(DISABLE|STUBS?|EMULATION)|DISABLED|DEVICE_EMULATION`)
	thisPlatform   = regexp.MustCompile(`(^|OS_|PLATFORM_|SYSTEM_|IS_)(LINUX|UNIX|POSIX)$`)
	otherPlatforms = words(`WIN|WIN32|WIN64|WINDOWS|MSVC|MSC|MINGW(32|64)?|CYGWIN|APPLE|MACOS|MACOSX|OSX|DARWIN|IOS|ANDROID|QNX|FREEBSD|EMSCRIPTEN|AARCH64|ARM|ARM64|TEGRA|POWERPC|PPC64`)
	debugging      = regexp.MustCompile(`DEBUG|DBG|VERBOSE|DOXYGEN|SWIG|SANITIZ|(^|_)(TRACE|TRACING|PROFILE|PROFILING)(_|$)`)

	roles parallel.Memo[roleKey, Role]
)

type roleKey struct {
	backEnd BackEnd
	name    string
}

// RoleOf returns what a macro or a build's option selects, as seen from a back end.
func (b BackEnd) RoleOf(name string) Role {
	return roles.Get(roleKey{b, name}, func() Role {
		switch bare := strings.ToUpper(strings.Trim(name, "_")); {
		case otherBackEnds.MatchString(bare), backEndWords[b.other()].MatchString(bare) && !strings.Contains(bare, "_OR_"):
			return OtherBackEnd
		case otherPlatforms.MatchString(bare):
			return OtherPlatform
		case debugging.MatchString(bare):
			return Debugging
		case switches[b].MatchString(bare) && name != "__CUDA__" && name != "__HIP__":
			return ThisBackEnd
		case strings.HasPrefix(name, "_") && name != "_OPENMP":
			return CompilersOwn
		case thisPlatform.MatchString(bare):
			return ThisPlatform
		}
		return Feature
	})
}

func (b BackEnd) other() BackEnd {
	if b == CUDA {
		return HIP
	}
	return CUDA
}

// excluded reports whether the wanted build never has a macro or option of this role.
func (r Role) excluded() bool { return r == OtherBackEnd || r == OtherPlatform || r == Debugging }
