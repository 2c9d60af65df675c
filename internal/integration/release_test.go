package integration_test

import (
	"archive/zip"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/discover"
)

const releaseName = "cudalint-1.2.3-linux-" + runtime.GOARCH

// Only this machine's target is built, since zig compiles a C library for each.
func TestRelease(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("skipped: releases are built on Linux")
	}
	source, dist := clone(t), shell{T: t, dir: t.TempDir()}
	testtool.Need(t, "zig")
	source.run(testtool.Need(t, "python3"), "scripts/release", "v1.2.3", dist.dir, "--only", "linux-"+runtime.GOARCH)
	dist.expect(0, ".whl: OK", "sha256sum", "--check", "SHA256SUMS")
	unpacked := t.TempDir()
	dist.run("tar", "-C", unpacked, "--strip-components=1", "-xzf", releaseName+".tar.gz")
	binary := filepath.Join(unpacked, "cudalint")

	t.Run("archive", func(t *testing.T) {
		project := shell{T: t, dir: testtool.Project(t, sample(t, "src"))}
		project.expect(0, "cudalint 1.2.3\n", binary, "--version")
		project.expect(1, raceRule, binary)
		licences := readFile(t, filepath.Join(unpacked, "THIRD_PARTY_LICENSES"))
		for _, text := range []string{
			"spf13/cobra", "Apache License", "The Go Authors", "Max Brunsfeld", "Rich Felker",
			"a copy of the Unicode data files", "ICU License - ICU 1.8.1 to ICU 57.1",
		} {
			if !strings.Contains(licences, text) {
				t.Errorf("THIRD_PARTY_LICENSES lacks %q", text)
			}
		}
		// A licence's full text ends with its disclaimer, which a name or a link lacks.
		for _, section := range strings.Split("\n"+licences, "\n==== ")[1:] {
			if name, text, _ := strings.Cut(section, " ===="); !strings.Contains(strings.ToUpper(text), "WARRANT") {
				t.Errorf("THIRD_PARTY_LICENSES lacks the full text for %s", name)
			}
		}
	})
	t.Run("empty chroot", func(t *testing.T) {
		root := shell{T: t, dir: testtool.Project(t, sample(t, "src"))}
		root.run("cp", binary, ".")
		command := []string{"chroot", ".", "/cudalint", "/src"}
		if os.Geteuid() != 0 && os.Getenv("CI") != "true" {
			t.Skip("skipped: chroot needs root")
		} else if os.Geteuid() != 0 {
			command = append([]string{"sudo"}, command...)
		}
		root.expect(1, raceRule, command[0], command[1:]...)
	})
	t.Run("wheel", func(t *testing.T) {
		pipInstall(t, "1.2.3", "--find-links", dist.dir, "--only-binary", ":all:", "cudalint")
	})
	t.Run("action", func(t *testing.T) { testActionDownloads(t, source.dir, dist.dir) })
}

func testActionDownloads(t *testing.T, actionDir, dist string) {
	testtool.Need(t, "curl")
	const downloads = "/owner/cudalint/releases/download/v1.2.3"
	server := httptest.NewServer(http.StripPrefix(downloads, http.FileServer(http.Dir(dist))))
	defer server.Close()
	workspace := newRepository(t, sample(t, "src"))
	expect := func(ref, architecture string, code int, text string) {
		t.Helper()
		workspace.env = append(sharedBuildCache(t), "GITHUB_SERVER_URL="+server.URL, "no_proxy=*",
			"RUNNER_TEMP="+t.TempDir(), "RUNNER_OS=Linux", "RUNNER_ARCH="+architecture)
		log, got, _ := runAction(workspace, actionDir, map[string]string{"github.action_ref": ref, "github.action_repository": "owner/cudalint"})
		if got != code || !strings.Contains(log, text) {
			t.Fatalf("%s on %s: exit %d, want %d and %q in:\n%s", ref, architecture, got, code, text, log)
		}
	}
	reportedVersion := func(version string) {
		t.Helper()
		report := filepath.Join(workspace.dir, "cudalint.sarif")
		if !strings.Contains(readFile(t, report), `ersion": "`+version+`"`) {
			t.Errorf("the report was not written by version %s", version)
		}
		testtool.Must(t, os.Remove(report))
	}
	architecture := map[string]string{"amd64": "X64", "arm64": "ARM64"}[runtime.GOARCH]

	expect("v1.2.3", architecture, 1, raceRule)
	reportedVersion("1.2.3")
	expect("v1.2.4", architecture, 1, "Building cudalint from source")
	reportedVersion("0.0.0-dev")

	testtool.Files{releaseName + ".tar.gz": "cut short"}.Write(t, dist)
	expect("v1.2.3", architecture, 1, "does not match")
	if _, err := os.Stat(filepath.Join(workspace.dir, "cudalint.sarif")); err == nil {
		t.Error("the action went on after a damaged download")
	}
}

func TestExtensionPackage(t *testing.T) {
	source, dist := clone(t), t.TempDir()
	testtool.Need(t, "npm")
	source.run(testtool.Need(t, "python3"), "scripts/release", "v1.2.3", dist, "--only", "vscode")
	vsix, err := zip.OpenReader(filepath.Join(dist, "cudalint-1.2.3.vsix"))
	testtool.Must(t, err)
	defer vsix.Close()
	for name, text := range map[string]string{
		"extension.vsixmanifest":                                   `Version="1.2.3"`,
		"extension/package.json":                                   `"version": "1.2.3"`,
		"extension/out/extension.js":                               "LanguageClient",
		"extension/node_modules/vscode-languageclient/node.js":     "require",
		"extension/node_modules/vscode-languageclient/License.txt": "Microsoft",
	} {
		if contents, err := fs.ReadFile(vsix, name); err != nil || !strings.Contains(string(contents), text) {
			t.Errorf("%s lacks %q: %v", name, text, err)
		}
	}
	if _, err := fs.Stat(vsix, "extension/node_modules/typescript"); err == nil {
		t.Error("the compiler was packed too")
	}
}

// The extension serves a file by its language, which VS Code takes from its name.
func TestVSCodeHasALanguageForEverySource(t *testing.T) {
	var manifest struct {
		Contributes struct {
			Languages []struct{ Extensions []string }
		}
	}
	testtool.Must(t, json.Unmarshal([]byte(readFile(t, filepath.Join(checkout(t), "editors", "vscode", "package.json"))), &manifest))
	known := strings.Fields(".c .cpp .cppm .cc .cxx .c++ .hpp .hh .hxx .h++ .h .inl .ipp .ixx .tpp .txx .cu .cuh") // built in
	for _, language := range manifest.Contributes.Languages {
		known = append(known, language.Extensions...)
	}
	const shared = ".inc" // with PHP, Pascal, make and assembly, so it is left to the user
	eachExtension(func(extension string) {
		if discover.IsSource(extension) && extension != shared && !slices.Contains(known, extension) {
			t.Errorf("VS Code opens %s as plain text", extension)
		}
	})
}

// The extension gives the timeline the editor's theme by replacing parts of its style sheet.
func TestVSCodeFindsTheTimelinesColourScheme(t *testing.T) {
	script := readFile(t, filepath.Join(checkout(t), "editors", "vscode", "src", "timeline.ts"))
	style := readFile(t, filepath.Join(checkout(t), "internal", "ui", "timeline", "page", "page.css"))
	for _, part := range regexp.MustCompile(`\.replace\("(.*?)"`).FindAllStringSubmatch(script, -1) {
		if !strings.Contains(style, part[1]) {
			t.Errorf("the style sheet lacks %q", part[1])
		}
		style = strings.Replace(style, part[1], "", 1)
	}
	if strings.Contains(style, "color-scheme") {
		t.Error("a part of the timeline still follows the system's theme")
	}
}
