//go:build bench && unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// program maps the names of files to their text.
type program map[string]string

// The small sizes are large enough that starting the process is a small part of the time.
var growths = []struct {
	name     string
	small    int
	generate func(n int) program
}{
	{"files", 400, manyFiles},
	{"operations", 2000, longFunction},
	{"call depth", 90, deepCalls},
}

func (b *bench) scaling() error {
	for _, growth := range growths {
		var costs [2]cost
		for i, n := range []int{growth.small, 10 * growth.small} {
			dir, err := b.write(growth.generate(n))
			if err != nil {
				return err
			}
			j := lint(b.binary, dir, "")
			j.complete = true
			if costs[i], err = b.measure(j); err != nil {
				return err
			}
		}
		small, large := costs[0], costs[1]
		fmt.Printf("%s, %d to %d\n  CPU    %.3f to %.3f s: %s\n  memory %.0f to %.0f MB: %s\n", growth.name, growth.small, 10*growth.small,
			small.cpu, large.cpu, atMost(large.cpu/small.cpu, 12), small.megabytes, large.megabytes, atMost(large.megabytes/small.megabytes, 12))
	}
	return nil
}

func (b *bench) write(p program) (string, error) {
	dir, err := os.MkdirTemp(b.scratch, "program")
	for name, text := range p {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644)
		}
	}
	return dir, err
}

const (
	header = `#pragma once
#define CHECK(call) do { if ((call) != cudaSuccess) exit(1); } while (0)
static __global__ void scale(float *data, int n) { if (threadIdx.x < n) data[threadIdx.x] *= 2; }
`
	include = "#include \"common.h\"\n"
	setUp   = `  float *host, *device, sum = 0;
  cudaStream_t streams[2];
  CHECK(cudaMallocHost(&host, 1 << 30));
  CHECK(cudaMalloc(&device, 1 << 30));
  for (auto &stream : streams) CHECK(cudaStreamCreate(&stream));
`
	operationsInRound = 5
)

// round sends the i-th chunk through the device and reads it back.
func round(i int) string {
	return fmt.Sprintf(`  CHECK(cudaMemcpyAsync(device + %[1]d, host + %[1]d, 131072, cudaMemcpyHostToDevice, streams[%[2]d]));
  scale<<<1, 256, 0, streams[%[2]d]>>>(device + %[1]d, 256);
  CHECK(cudaMemcpyAsync(host + %[1]d, device + %[1]d, 131072, cudaMemcpyDeviceToHost, streams[%[2]d]));
  CHECK(cudaStreamSynchronize(streams[%[2]d]));
  sum += host[%[1]d];
`, i*32768, i%2)
}

func stage(i int, body string) string {
	return fmt.Sprintf("float stage%d(float *host, float *device, cudaStream_t *streams) {\n  float sum = 0;\n%s  return sum;\n}\n", i, body)
}

func callStage(i int) string { return fmt.Sprintf("  sum += stage%d(host, device, streams);\n", i) }

// manyFiles is a library of stages, each with a header and a file that uses it.
func manyFiles(n int) program {
	p := program{"common.h": header}
	for i := range n / 3 {
		p[fmt.Sprintf("stage%d.h", i)] = fmt.Sprintf("float stage%d(float *host, float *device, cudaStream_t *streams);\n", i)
		own := fmt.Sprintf("%s#include \"stage%d.h\"\n", include, i)
		p[fmt.Sprintf("stage%d.cu", i)] = own + stage(i, round(0)+round(1))
		p[fmt.Sprintf("user%d.cu", i)] = fmt.Sprintf("%sfloat use%d() {\n%s%s  return sum;\n}\n", own, i, setUp, callStage(i))
	}
	return p
}

func withMain(functions, body string) program {
	return program{"common.h": header, "main.cu": include + functions + "int main() {\n" + setUp + body + "  return sum;\n}\n"}
}

func longFunction(operations int) program {
	var body strings.Builder
	for i := range operations / operationsInRound {
		body.WriteString(round(i))
	}
	return withMain("", body.String())
}

func deepCalls(depth int) program {
	var functions strings.Builder
	functions.WriteString(stage(0, round(0)))
	for i := 1; i < depth; i++ {
		functions.WriteString(stage(i, round(2*i)+callStage(i-1)+round(2*i+1)))
	}
	return withMain(functions.String(), callStage(depth-1))
}
