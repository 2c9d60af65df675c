package timeline

import (
	"context"
	"encoding/json"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// visit uses the page as a reader would, and leaves what it saw in the document's title.
const visit = `<script>
const click = (selector) => document.querySelector(selector).dispatchEvent(new MouseEvent("click"));
const count = (selector) => document.querySelectorAll(selector).length;
const details = () => document.getElementById("details").textContent;
const seen = { Kernels: count("svg .bar.kernel"), Gaps: count("svg .gap"), Path: count("svg .path"), Flags: count("svg .flag") };
click("svg .bar.upload");
seen.Upload = details();
seen.Arrows = count("svg .arrow");
click("svg .gap");
seen.Gap = details();
click("[data-finding]");
seen.Finding = details();
for (let i = 0; i < 6; i++) click("#zoom-in");
seen.KernelsZoomed = count("svg .bar.kernel");
seen.Images = count("img");
document.title = JSON.stringify(seen);
</script>`

func TestPageInChromium(t *testing.T) {
	const turns = 400
	dom := render(t, written(t, sample(turns, turns).WriteHTML)+visit)
	var seen struct {
		Kernels, KernelsZoomed, Gaps, Path, Flags, Arrows, Images int
		Upload, Gap, Finding                                      string
	}
	title := regexp.MustCompile(`<title>(.*?)</title>`).FindStringSubmatch(dom)
	if title == nil {
		t.Fatalf("no page was rendered:\n%s", dom)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(title[1])), &seen); err != nil {
		t.Fatalf("the page's script failed, leaving the title %q", title[1])
	}
	if seen.Kernels != 2*turns || seen.Gaps != 2*(turns-1) || seen.Path < 4*turns || seen.Flags == 0 || seen.Arrows == 0 {
		t.Errorf("something is not drawn: %+v", seen)
	}
	if seen.KernelsZoomed == 0 || seen.KernelsZoomed > turns/10 {
		t.Errorf("%d kernels are in view after zooming in", seen.KernelsZoomed)
	}
	if seen.Images > 0 {
		t.Error("source text became markup")
	}
	wantAll(t, seen.Upload, "a.cu:2", "16 MB", `upload(); // </script><img src=x> "quoted"`)
	wantAll(t, seen.Gap, "the host is held in cudaDeviceSynchronize")
	wantAll(t, seen.Finding, "wait();", "sync-in-loop")
}

func TestPageShowsBothSchedules(t *testing.T) {
	const look = `<script>
const cut = [...document.querySelectorAll("#labels div")].some((label) => label.scrollWidth > label.clientWidth);
const kernels = document.querySelectorAll("svg .bar.kernel");
kernels[kernels.length - 1].dispatchEvent(new MouseEvent("click"));
document.title = "kernels " + kernels.length + ", cut " + cut;
</script>`
	dom := render(t, written(t, remedied(2).WriteHTML)+look)
	wantAll(t, dom, "<title>kernels 8, cut false</title>", "As written: 1.74 ms", "With the remedies: 1.31 ms", "call <code>wait</code> once", "starting at 876")
}

// render returns the document after its scripts have run.
func render(t *testing.T, page string) string {
	t.Helper()
	browser, dir := findBrowser(t), t.TempDir()
	path := filepath.Join(dir, "timeline.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --window-size=1280,800 --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root otherwise
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), path)...)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	dom, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", browser, err, &complaints)
	}
	return string(dom)
}

func findBrowser(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"google-chrome", "chromium", "chromium-browser"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not installed")
	}
	t.Skip("Chromium is not installed")
	return ""
}
