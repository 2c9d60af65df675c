//go:build linux || darwin

package savedfile

import (
	"bytes"
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// takeIdentity gives a new file the owner and mode of an old one, and reports whether it can then take its place
// with nothing lost. It cannot if the old one has other names, or other extended attributes, such as an access list.
func takeIdentity(file *os.File, old string) bool {
	info, err := os.Stat(old)
	if err != nil {
		return false
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || stat.Nlink > 1 || file.Chown(int(stat.Uid), int(stat.Gid)) != nil || file.Chmod(info.Mode()) != nil {
		return false
	}
	was, errOld := attributes(old)
	now, errNew := attributes(file.Name())
	return errOld == nil && errNew == nil && bytes.Equal(was, now)
}

// attributeBytes is the most that Linux allows a list of names, or one value.
const attributeBytes = 64 << 10

// attributes returns the names of a file's extended attributes, each with its value.
func attributes(path string) ([]byte, error) {
	names, value := make([]byte, attributeBytes), make([]byte, attributeBytes)
	size, err := unix.Listxattr(path, names)
	if errors.Is(err, unix.ENOTSUP) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var all []byte
	for name := range bytes.FieldsFuncSeq(names[:size], func(r rune) bool { return r == 0 }) {
		if size, err = unix.Getxattr(path, string(name), value); err != nil {
			return nil, err
		}
		all = append(append(all, name...), value[:size]...)
	}
	return all, nil
}
