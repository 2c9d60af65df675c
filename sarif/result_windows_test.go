package sarif

import "testing"

func TestFileWithNoRelativePath(t *testing.T) {
	for path, want := range map[string]string{"D:/a b/c.cu": "file:///D:/a%20b/c.cu", "//host/share/c.cu": "file://host/share/c.cu"} {
		if got := *artifact(path).URI; got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
