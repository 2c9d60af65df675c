package savedfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// ErrReadOnly is the cause for a file that is marked as not to be written.
var ErrReadOnly = errors.New("read-only")

// Writable returns why an existing file must not be replaced, or nil. A mode without
// write permission holds for the superuser too, and although the folder would allow a rename.
func Writable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return ErrNotRegular
	case info.Mode().Perm()&0o222 == 0:
		return ErrReadOnly
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return file.Close()
}

// Replace is ReplaceAll for one file.
func Replace(path string, contents []byte) error {
	_, err := ReplaceAll(map[string][]byte{path: contents})
	return err
}

// ReplaceAll writes files, and returns the paths of those that changed, which after an error may be only some.
// A file keeps its mode, owner, extended attributes and links. Readers see its old contents or the new, never a part,
// except where a new file could not keep those. A signal to stop takes effect when the files are whole.
func ReplaceAll(contents map[string][]byte) (changed []string, err error) {
	defer deferSignals()()
	paths := slices.Sorted(maps.Keys(contents))
	// All are drafted before any takes its place, so that a full disk changes none.
	drafts := make([]*draft, len(paths))
	for i, path := range paths {
		if drafts[i], err = newDraft(path, contents[path]); err != nil {
			return nil, Describe(path, err)
		}
		defer drafts[i].discard()
	}
	for i, path := range paths {
		if err := drafts[i].commit(); err != nil {
			return changed, Describe(path, err)
		}
		changed = append(changed, path)
	}
	return changed, nil
}

// draft is the new contents of a file.
type draft struct {
	target    string
	contents  []byte
	temporary string // the file that is to take the target's place; empty if the target is to be overwritten
}

func newDraft(path string, contents []byte) (*draft, error) {
	d := &draft{target: path, contents: contents}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		d.target = resolved
	}
	err := Writable(d.target)
	exists, mode := err == nil, fs.FileMode(0o600)
	if errors.Is(err, fs.ErrNotExist) {
		mode = 0o666
	} else if err != nil {
		return nil, err
	}
	temporary := filepath.Join(filepath.Dir(d.target), ".cudalint-"+rand.Text())
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if exists && errors.Is(err, fs.ErrPermission) {
		return d, nil
	} else if err != nil {
		return nil, err
	}
	d.temporary = temporary
	_, err = file.Write(contents)
	standsIn := !exists || takeIdentity(file, d.target)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil || !standsIn {
		d.discard()
	}
	return d, err
}

func (d *draft) discard() {
	if d.temporary != "" {
		_ = os.Remove(d.temporary) // it is gone already if it was committed
		d.temporary = ""
	}
}

// rename is a variable so that a test can make it fail.
var rename = os.Rename

func (d *draft) commit() error {
	if d.temporary != "" {
		return rename(d.temporary, d.target)
	}
	old, err := os.ReadFile(d.target)
	if err != nil {
		return err
	}
	if err = overwrite(d.target, d.contents); err != nil {
		_ = overwrite(d.target, old) // it needs no new space, and the first error is the one to tell
	}
	return err
}

// overwrite truncates last, so that the file keeps the space that its old contents need.
func overwrite(path string, contents []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(contents); err == nil {
		err = cmp.Or(file.Truncate(int64(len(contents))), file.Sync())
	}
	return cmp.Or(err, file.Close())
}
