package overlap

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/analysis/graph"
)

func TestBadProfilesNameTheirFault(t *testing.T) {
	good, err := os.ReadFile("testdata/h100-calibrated.toml")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, want string }{
		{"format = 1", "format = 2\nnovel = true", "format 2"},
		{"format = 1", "", "`format` is missing"},
		{"measured", "mesured", `line 3: unknown key "mesured"`},
		{"copy_engines = 3", "copy_engines = three", "line 5"},
		{"copy_engines = 3", "copy_engines = 0", "copy_engines"},
		{"[4, 4096,", "[4096, 4,", "increasing"},
		{"upload_pinned = [6.6, ", "upload_pinned = [", "`copy_us.upload_pinned` has 6 times for 7 sizes"},
		{"launch = 3.63", "launch = nan", "call_us.launch"},
		{"launch = 3.63", "launch = -1.0", "call_us.launch"},
		{"idle_wait = 0.53", "", "call_us.idle_wait"},
	} {
		path := filepath.Join(t.TempDir(), "device.toml")
		if err := os.WriteFile(path, []byte(strings.Replace(string(good), c.old, c.new, 1)), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := LoadProfile(path); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestUnknownDeviceListsTheKnownOnes(t *testing.T) {
	if _, err := LoadProfile("h1000"); err == nil || !strings.Contains(err.Error(), "h100, h200") {
		t.Errorf("got %v", err)
	}
}

func TestCopyTimeFollowsTheCurve(t *testing.T) {
	h100 := Model{}.Device()
	for size, want := range map[Bytes]Micros{0: 6.7, MB: 35.7, 17 * MB / 2: 237.3, 512 * MB: 13933} {
		near(t, size.String(), h100.CopyTime(graph.HostToDevice, graph.Pinned, size), want, 0.001)
	}
}
