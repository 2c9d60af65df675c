// Package savedfile reads settings as people save them, and replaces files without leaving half of one.
package savedfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/cudalint/cudalint/internal/base/source"
)

// MaxSize is the size of the largest file that Read accepts.
const MaxSize = 512 << 20

// ErrNotRegular is the cause for a pipe, socket, device or folder. Opening a pipe would block.
var ErrNotRegular = errors.New("not a regular file")

// Read returns the bytes of a regular file. Its errors are those of Describe.
func Read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Describe(path, err)
	case !info.Mode().IsRegular():
		return nil, Describe(path, ErrNotRegular)
	case info.Size() > MaxSize:
		return nil, Describe(path, fmt.Errorf("larger than the limit of %d MB", MaxSize>>20))
	}
	saved, err := os.ReadFile(path)
	return saved, Describe(path, err)
}

// Text decodes saved bytes to UTF-8, with LF for every kind of line end. A code page's own characters become U+FFFD.
func Text(saved []byte) []byte {
	text, _ := source.Decode(saved)
	text = bytes.ToValidUTF8(text, []byte("\ufffd"))
	text = bytes.TrimSuffix(text, []byte("\x1a")) // the end-of-file mark of old Windows tools
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
}

// DecodeJSON reads the saved bytes of the file at path into value. Its errors give the line.
func DecodeJSON(path string, saved []byte, value any) error {
	text := Text(saved)
	lineAt := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	err := json.Unmarshal(text, value)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s:%d: not valid JSON: %w", path, lineAt(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		where := "here"
		if mismatch.Field != "" {
			where = fmt.Sprintf("for %q", mismatch.Field)
		}
		return fmt.Errorf("%s:%d: a JSON %s is not expected %s", path, lineAt(mismatch.Offset), mismatch.Value, where)
	}
	return Describe(path, err)
}

// Describe words an error as "path: cause", without the name of the system call. It keeps nil.
func Describe(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", path, Cause(err))
}

// Cause strips the operation and path from an error of the file system.
func Cause(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		return onPath.Err
	}
	if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		return onLink.Err
	}
	return err
}
