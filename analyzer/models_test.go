package analyzer_test

import (
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

const callsPool = `void step(gpu::Pool &pool, cudaStream_t s) { pool.drain(s); cudaStreamSynchronize(s); }`

func TestADescriptionThatMatchesNothingIsASkip(t *testing.T) {
	wrapper := func(name string) string {
		return "[[wrapper]]\nname = \"" + name + "\"\ndoes = \"sync-device\"\n"
	}
	for _, c := range []struct{ name, config, path, reason string }{
		{"matched", wrapper("gpu::Pool::drain"), "", ""},
		{"a namespace that calls leave out", wrapper("acme::gpu::Pool::drain"), "", ""},
		{"misspelled method", wrapper("gpu::Pool::drian"), ".cudalint.toml", "drain"},
		{"misspelled class", wrapper("gpu::Pol::drain"), ".cudalint.toml", "matches nothing"},
		{"unused model", `models = ["lint/decoder.h"]`, "lint/decoder.h", "no file of the project names"},
	} {
		t.Run(c.name, func(t *testing.T) {
			report, err := analyzer.Run(analyzer.Options{Dir: testtool.Project(t, testtool.Files{
				".cudalint.toml": c.config,
				"lint/decoder.h": "struct Decoder { void finish() { cudaDeviceSynchronize(); } };",
				"main.cu":        callsPool,
			})})
			testtool.Must(t, err)
			skips := report.Skips
			if c.path == "" && len(skips) == 0 {
				return
			}
			if len(skips) != 1 || skips[0].Path != c.path || !strings.Contains(skips[0].Reason, c.reason) {
				t.Errorf("got %+v", skips)
			}
		})
	}
}

func TestABadModelIsRefusedByName(t *testing.T) {
	for _, c := range []struct{ model, want string }{
		{"absent.h", "absent.h"},
		{"pragma.h", "pragma.h:2"},
		{"spell.h", "spell.h:1"},
	} {
		_, err := analyzer.Run(analyzer.Options{Dir: testtool.Project(t, testtool.Files{
			".cudalint.toml": `models = ["` + c.model + `"]`,
			"pragma.h":       "#pragma once\n#pragma cudalint wrods Pool\n",
			"spell.h":        "#pragma cudalint spell own\n",
			"main.cu":        callsPool,
		})})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.model, err)
		}
	}
}

func TestAMessageDoesNotNameAModelsField(t *testing.T) {
	report, err := analyzer.Run(analyzer.Options{Dir: testtool.Project(t, testtool.Files{"a.cu": `#include <torch/extension.h>
__global__ void fill(float *out) { out[threadIdx.x] = 1; }
void race(at::Tensor &scores, cudaStream_t a, cudaStream_t b) {
  auto dense = scores.contiguous();
  fill<<<1, 32, 0, a>>>(dense.data_ptr<float>());
  fill<<<1, 32, 0, b>>>(dense.data_ptr<float>());
}`}), Select: []string{"stream-race"}})
	testtool.Must(t, err)
	if len(report.Findings) != 1 || !strings.Contains(report.Findings[0].Message, "`scores`") {
		t.Errorf("got %+v", report.Findings)
	}
}
