package rules

import "github.com/cudalint/cudalint/internal/base/finding"

var _ = register(&Rule{
	ID:      "unused-suppression",
	Group:   API,
	Level:   finding.Warning,
	Summary: "A suppression comment silences nothing",
	What: "A suppression comment names a rule that does not exist, or an enabled rule of which it silenced no " +
		"finding, or it cannot be read.",
	Why: "A stale comment tells readers of a problem that is gone, and hides the next real one on that line. A " +
		"misspelled one does not do what its author meant.",
	Remedy: "Remove the comment, or correct the rule's name.",
	Quiet: "The rule is turned off for this file or run, or the file was not analysed to its end. A bare " +
		"`NOLINT` belongs to other tools and is left alone.",
	Bad: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  fill<<<1, 256>>>(data);
  cudaDeviceSynchronize();  // cudalint: ignore[removed-api] needed for old toolkits
}
`,
	Good: `__global__ void fill(float *out) { out[threadIdx.x] = 1.0f; }

void fill_and_wait(float *data) {
  fill<<<1, 256>>>(data);
  cudaDeviceSynchronize();
}
`,
})
