package rules

import (
	"fmt"
	"slices"

	"github.com/cudalint/cudalint/internal/analysis/graph"
	"github.com/cudalint/cudalint/internal/analysis/overlap"
	"github.com/cudalint/cudalint/internal/analysis/stall"
	"github.com/cudalint/cudalint/internal/base/finding"
)

var _ = register(&Rule{
	ID:      "serialized-copy",
	Group:   Overlap,
	Level:   finding.Warning,
	Summary: "A copy takes turns with work that it shares no data with",
	What: "A loop's uploads and downloads block, or share one stream or one buffer with its kernels, although each turn has data of its " +
		"own. Where the turns do need each other, their blocking copies are reported if they go through pageable memory." + judgedLevel +
		" An upload, kernel, download chain that chunks would overlap is a note.",
	Why: "Uploads, kernels and downloads have an engine each. While they take turns, two of the three are idle.",
	Remedy: "Copy with `cudaMemcpyAsync`, from and to pinned memory, and give independent data its own stream. Cut " +
		"a single chain into chunks that take turns over two or three streams.",
	Quiet: coldCode + " The copies are small, or move the same data in each turn. The host needs each result before it " +
		"goes on. It is only a note if nothing shows that a size is bulk, or the host's buffer lives for one turn.",
	Bad: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);

  for (int i = 0; i < chunks; i++) {
    cudaMemcpy(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice);
    scale<<<count / 256, 256>>>(device + i * count);
    cudaMemcpy(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost);
  }
}
`,
	Good: `__global__ void scale(float *data) { data[blockIdx.x * blockDim.x + threadIdx.x] *= 2.0f; }

int main() {
  const int chunks = 8, count = 1 << 20;
  const size_t bytes = count * sizeof(float);
  float *host, *device;
  cudaMallocHost(&host, chunks * bytes);
  cudaMalloc(&device, chunks * bytes);
  cudaStream_t streams[2];
  for (int i = 0; i < 2; i++) cudaStreamCreate(&streams[i]);

  for (int i = 0; i < chunks; i++) {
    cudaMemcpyAsync(device + i * count, host + i * count, bytes, cudaMemcpyHostToDevice, streams[i % 2]);
    scale<<<count / 256, 256, 0, streams[i % 2]>>>(device + i * count);
    cudaMemcpyAsync(host + i * count, device + i * count, bytes, cudaMemcpyDeviceToHost, streams[i % 2]);
  }
  cudaDeviceSynchronize();
}
`,
	check: checkSerializedCopy,
})

func checkSerializedCopy(p *Pass) {
	for _, s := range p.stalls() {
		lead := s.Causes[0]
		op := lead.Calls[0]
		f := finding.Finding{At: finding.Place{Label: "nothing overlaps this copy"}}
		switch {
		case lead.Kind == stall.Pageable && op.Blocking:
			f.Message = describeWork(op) + " goes through pageable memory in each turn, and the device waits for it"
			f.At.Label = "staged through the driver's own buffer"
		case lead.Kind != stall.Serial:
			continue
		case s.Devices:
			f.Message = describeWork(op) + " holds the host, so the devices work one after another"
		case s.Loop != nil:
			f.Message = describeWork(op) + " takes turns with the work of other turns, which it shares no data with"
		default:
			f.Message = describeWork(op) + " takes turns with work that it shares no data with"
		}
		if lead.Kind == stall.Serial && op.Blocking {
			f.Notes = []string{describe(op) + " holds the host until it is done"}
		} else if lead.Kind == stall.Serial && !s.HasStreams {
			f.Notes = []string{"it is in " + op.Stream.String() + " with that work, and a stream runs in order"}
		}
		p.reportStall(s, f)
	}
	for _, chain := range stall.Chains(p.Graph, p.model, p.heat()) {
		p.reportChain(chain)
	}
}

func serialRemedy(s *stall.Stall, cause stall.Cause) string {
	remedy := "give the copy a stream of its own"
	switch {
	case s.Devices:
		remedy = "queue each device's work in a stream"
	case s.Loop != nil && s.HasStreams && !cause.Calls[0].Blocking:
		remedy = "let the turns alternate between two buffers on the device, and keep the copies out of the kernels' stream"
	case s.Loop != nil:
		remedy = "let the turns alternate between two or three streams, each with its own buffers on the device"
	}
	if slices.ContainsFunc(cause.Calls, func(op *graph.Op) bool { return op.Blocking }) {
		remedy += ", and copy with `cudaMemcpyAsync`"
	}
	if slices.ContainsFunc(cause.Calls, func(op *graph.Op) bool { return overlap.HostMemory(op) == graph.UnknownMemory }) {
		remedy += ", which needs the host's memory to be pinned"
	} else if !s.Has(stall.Pageable) && slices.ContainsFunc(cause.Calls, func(op *graph.Op) bool { return overlap.HostMemory(op) == graph.Pageable }) {
		remedy += ", with pinned memory"
	}
	return remedy
}

func (p *Pass) reportChain(chain *stall.Chain) {
	upload := chain.Uploads[0]
	f := finding.Finding{
		Level:   finding.Note,
		Message: fmt.Sprintf("%s, %s and %s run one after another", describeWork(upload), describe(chain.Kernel), describeWork(chain.Download)),
		At:      place(upload, "nothing overlaps this copy"),
		Related: []finding.Place{place(chain.Kernel, "waits for all of the upload"), place(chain.Download, "waits for all of the kernel")},
		Notes:   []string{p.gain("the three", chain.Now, chain.After, chain.Guesses)},
		Remedy:  "if the kernel can work on a part of the data, cut it into chunks that alternate between two or three streams",
	}
	if overlap.HostMemory(upload) != graph.Pinned || overlap.HostMemory(chain.Download) != graph.Pinned {
		f.Remedy += ", with pinned memory"
	}
	for _, op := range chain.Uploads[1:min(len(chain.Uploads), maxAlikeShown)] {
		f.Related = append(f.Related, place(op, "nor this one"))
	}
	p.report(upload, chain.Kernel, f)
}
