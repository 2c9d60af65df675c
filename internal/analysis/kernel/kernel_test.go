package kernel_test

import (
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/testproject"
)

func accessesOf(t *testing.T, body string) map[string]graph.Access {
	run := testproject.Run(t, `__global__ void k(float *out, const float *in, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; `+body+` }
void root(float *out, float *in) { k<<<4, 64>>>(out + 8, in, 100); }`)
	byName := map[string]graph.Access{}
	for _, access := range run.Graph.Ops[0].Accesses {
		byName[access.Buffer.Name] = access
	}
	return byName
}

func TestAGuardBoundsWhatAKernelTouches(t *testing.T) {
	found := accessesOf(t, "if (i < n) out[i] = in[i];")
	start, _ := found["out"].Start.Value()
	size, _ := found["out"].Size.Value()
	if start != 32 || size != 400 || found["out"].Shape != graph.Dense || found["out"].Mode != graph.Write || found["in"].Mode != graph.Read {
		t.Errorf("got %+v", found)
	}
}

func TestTheGridBoundsAnUnguardedKernel(t *testing.T) {
	if size, _ := accessesOf(t, "out[i] = 0;")["out"].Size.Value(); size != 4*256 {
		t.Errorf("it touches %d bytes", size)
	}
}

func TestAnIndexFromDataIsScattered(t *testing.T) {
	if got := accessesOf(t, "atomicAdd(&out[(int)in[i]], 1);")["out"]; got.Shape != graph.Scattered || got.Mode != graph.Atomic {
		t.Errorf("got %+v", got)
	}
}
