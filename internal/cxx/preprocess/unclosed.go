package preprocess

import "github.com/cudalint/cudalint/internal/cxx/token"

// unclosed is a comment, raw string or #if that runs to the end of its file, and so may hide code.
type unclosed struct {
	offset int32
	reason string
}

// findUnclosed takes the arms that are still open after the last directive.
func (f *File) findUnclosed(stream token.Stream, open []int) []unclosed {
	if at := stream.Unclosed; at >= 0 {
		what := "raw string"
		if f.Source.Text[at] == '/' {
			what = "comment"
		}
		// It has swallowed any #endif too.
		return []unclosed{{int32(at), "the rest of the file is not read: this " + what + " is never closed"}}
	}
	var found []unclosed
	for _, i := range open {
		d := &f.directives[i]
		found = append(found, unclosed{d.Start, "this `#" + d.Tokens[0].Text.String() + "` has no `#endif`, so the rest of the file is read only if its condition holds"})
	}
	return found
}
