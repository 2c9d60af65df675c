package sema_test

import (
	"slices"
	"testing"

	"github.com/cudalint/cudalint/internal/base/name"
	"github.com/cudalint/cudalint/internal/base/parallel"
	"github.com/cudalint/cudalint/internal/cxx/index"
	"github.com/cudalint/cudalint/internal/cxx/sema"
	"github.com/cudalint/cudalint/internal/testproject"
)

const types = `
template <class T, int N = 2 * 3> struct Box { using Item = T; static constexpr int size = N; T items[N]; };
template <class T> struct Box<T, 1> { using Item = char; };
template <int N> struct Endless { using Next = typename Endless<N + 1>::Next; };
constexpr int twice(int n) { return 2 * n; }
enum Level { low, high = 5, higher };
void root(Box<float>::Item plain, Box<float, 1>::Item special, int (&lengths)[Box<int>::size + twice(higher)], Endless<0>::Next endless,
          Box<double> first, const Box<double> &second) {}
`

func signatureOf(r *sema.Resolver, f index.Found) []*sema.Type {
	return r.SignatureOf(r.General(f)).Params
}

func TestTypesResolveThroughTemplatesAndConstants(t *testing.T) {
	params := signatureOf(new(sema.Project).NewResolver(), testproject.Function(t, types, "root"))
	if got := params[0].Name.String(); got != "float" {
		t.Errorf("the primary template gives %s", got)
	}
	if got := params[1].Name.String(); got != "char" {
		t.Errorf("the specialization gives %s", got)
	}
	if got := params[2].Referent().Length; got == nil || *got != (sema.Constant{Value: 18}) {
		t.Errorf("the length is %v, want 18", got)
	}
	if got := params[3].KindOrUnknown(); got != sema.Unknown {
		t.Errorf("an alias that never ends is of kind %v", got)
	}
	if params[4].Class != params[5].Referent().Class || !params[5].Referent().Const {
		t.Error("one class with equal arguments is not one instance")
	}
}

func TestResolversShareTheirAnswers(t *testing.T) {
	var project sema.Project
	f := testproject.Function(t, types, "root")
	found := make([]*sema.Instance, 8)
	classes := make([]*sema.Class, len(found))
	parallel.Each(found, func(i int, _ *sema.Instance) {
		r := project.NewResolver()
		found[i], classes[i] = r.General(f), signatureOf(r, f)[4].Class
	})
	if len(slices.Compact(found)) != 1 || len(slices.Compact(classes)) != 1 {
		t.Error("resolvers of one project made different instances")
	}
}

func TestTheBestOverloadIsPicked(t *testing.T) {
	root := testproject.Function(t, `
void wait(cudaEvent_t e) {}
void wait(cudaStream_t s) {}
template <class T> void wait(T *many, int count) {}
void root() {}`, "root")
	r := new(sema.Project).NewResolver()
	declared, _ := r.LookupDecls(&sema.Scope{At: root}, nil, name.Of("wait"))
	for line, args := range map[int][]sema.Passed{
		2: {{Type: sema.EventType}},
		3: {{Type: sema.StreamType}},
		4: {{Type: sema.PointerTo(sema.StreamType)}, {Literal: true, Value: 2}},
	} {
		best, fits := r.Best(r.DefinitionsOf(root.Unit, declared, nil), sema.Call{From: root.Unit, Args: args})
		if !fits || len(best) != 1 || best[0].Span().Line() != line {
			t.Fatalf("got %d definitions, want the one in line %d", len(best), line)
		}
		if bound := best[0].Bindings.Lookup(name.Of("T")); line == 4 && bound != sema.Arg(sema.StreamType) {
			t.Errorf("T is %v", bound)
		}
	}
}
