package discover

import "testing"

func TestAbsoluteWithDrives(t *testing.T) {
	for path, want := range map[string]string{
		`src\a.cu`:          `C:\work\src\a.cu`,
		`D:/src/a.cu`:       `D:\src\a.cu`,
		`\src\a.cu`:         `C:\src\a.cu`,
		`/src/a.cu`:         `C:\src\a.cu`,
		`c:src`:             `C:\work\src`,
		`\\host\share\a.cu`: `\\host\share\a.cu`,
	} {
		if got := Absolute(`C:\work`, path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
