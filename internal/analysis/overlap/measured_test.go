package overlap

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

func TestPredictionsMatchMeasuredPipelines(t *testing.T) {
	t.Run("h100", func(t *testing.T) {
		comparePipelines(t, "testdata/h100-calibrated.toml", "testdata/h100-pipelines.tsv", 0.07, 0.17)
	})
	t.Run("h200", func(t *testing.T) { comparePipelines(t, "h200", "testdata/h200-pipelines.tsv", 0.02, 0.10) })
}

// comparePipelines holds the median errors to limits just above those that docs/overlap.md gives.
func comparePipelines(t *testing.T, device, path string, pinnedLimit, pageableLimit float64) {
	table, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	memory := map[string]graph.Memory{"pinned": graph.Pinned, "pageable": graph.Pageable}
	errorsOf := map[string][]float64{}
	for _, row := range strings.Split(strings.TrimSpace(string(table)), "\n")[2:] {
		var shape, source, target string
		var chunks, streams, megabytes, kernel, measured int
		if _, err := fmt.Sscan(row, &shape, &chunks, &streams, &megabytes, &kernel, &source, &target, &measured); err != nil {
			t.Fatalf("%s: %v", row, err)
		}
		p := newProgram(streams, Bytes(megabytes)*MB)
		p.source, p.target = memory[source], memory[target]
		predicted := modelOf(t, device, time.Duration(kernel)*time.Microsecond).Schedule(p.pipeline(shape, chunks)).Total
		group := "pageable"
		if source == "pinned" && target == "pinned" {
			group = "pinned"
		}
		off := float64(predicted)/float64(measured) - 1
		errorsOf[group] = append(errorsOf[group], math.Abs(off))
	}
	for group, limit := range map[string]float64{"pinned": pinnedLimit, "pageable": pageableLimit} {
		errors := slices.Sorted(slices.Values(errorsOf[group]))
		median, worst := errors[len(errors)/2], errors[len(errors)-1]
		within, _ := slices.BinarySearch(errors, 0.15)
		t.Logf("%s: %d of %d within 15%%, median error %.1f%%, worst %.1f%%", group, within, len(errors), 100*median, 100*worst)
		if median > limit {
			t.Errorf("the median error of %s pipelines is over %v", group, limit)
		}
	}
}

func modelOf(t *testing.T, device string, kernel time.Duration) Model {
	t.Helper()
	profile, err := LoadProfile(device)
	if err != nil {
		t.Fatal(err)
	}
	return Model{Profile: profile, KernelTimes: map[string]time.Duration{"work": kernel}}
}
