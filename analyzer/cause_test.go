package analyzer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/analyzer"
	"github.com/cudalint/cudalint/internal/base/testtool"
)

func TestAHelperWithoutAWaitIsOneFinding(t *testing.T) {
	const download = "cudaMemcpyAsync(host->data(), device, host->size() * sizeof(int), cudaMemcpyDeviceToHost"
	for name, c := range map[string]struct {
		helper, call, want string
	}{
		"its own stream": {"void fetch(V *host, const int *device) {\n" + download + ");\n}", "fetch(&v, d)", "3 with 3 places and a fix"},
		"silenced there": {"void fetch(V *host, const int *device) {\n" + download + "); // cudalint: ignore[relies-on-pageable]\n}", "fetch(&v, d)", ""},
		"given a stream": {"void fetch(V *host, const int *device, cudaStream_t s) {\n" + download + ", s);\n}", "fetch(&v, d, 0)", "5 6 7"},
		"called async":   {"void fetch_async(V *host, const int *device) {\n" + download + ");\n}", "fetch_async(&v, d)", "5 6 7"},
	} {
		text := "using V = std::vector<int>;\n" + c.helper + "\n"
		for i := range 3 {
			text += fmt.Sprintf("int at%d(const int *d) { V v(8); %s; return v[%d]; }\n", i, c.call, i)
		}
		report, err := analyzer.Run(analyzer.Options{Dir: testtool.Project(t, testtool.Files{"a.cu": text})})
		testtool.Must(t, err)
		var got []string
		for _, f := range report.Findings {
			got = append(got, fmt.Sprint(f.Location.Start.Line))
			if strings.HasPrefix(f.Function, "fetch") && f.Fix != nil {
				got = append(got, fmt.Sprintf("with %d places and a fix", len(f.Related)))
			}
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got findings at %q, want %q", name, got, c.want)
		}
	}
}
