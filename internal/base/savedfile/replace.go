package savedfile

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a file so that readers see the old contents or the new, never a part.
// It keeps the mode of an existing file, and writes through a symbolic link.
func Replace(path string, contents []byte) error {
	return Describe(path, replace(path, contents))
}

func replace(path string, contents []byte) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return ErrNotRegular
		}
		mode = info.Mode().Perm()
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".cudalint-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(contents)
	if err := cmp.Or(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
