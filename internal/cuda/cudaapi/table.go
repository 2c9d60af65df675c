package cudaapi

import (
	"embed"
	"io/fs"
	"iter"
	"strings"
)

//go:embed tables/*.txt tables/names/*.txt
var tableFiles embed.FS

// line is a line of a table with its comment removed and the braces of its name expanded.
type line struct {
	file   string
	number int
	names  []string
	fields []string // what follows the name
}

// tableLines yields the lines of the tables that match glob, in file order.
// The tables are embedded and tested, so a malformed one is a bug, and panics.
func tableLines(glob string) iter.Seq[line] {
	return func(yield func(line) bool) {
		for _, file := range must(fs.Glob(tableFiles, glob)) {
			number := 0
			for text := range strings.Lines(string(must(tableFiles.ReadFile(file)))) {
				number++
				text, _, _ = strings.Cut(text, "#")
				fields := strings.Fields(text)
				if len(fields) > 0 && !yield(line{file, number, expandBraces(fields[0]), fields[1:]}) {
					return
				}
			}
		}
	}
}

// expandBraces expands each {a,b} as a shell does, except that groups don't nest.
func expandBraces(name string) []string {
	return appendExpansions(nil, "", name)
}

func appendExpansions(names []string, done, rest string) []string {
	before, rest, found := strings.Cut(rest, "{")
	if !found {
		return append(names, done+before)
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		names = appendExpansions(names, done+before+choice, after)
	}
	return names
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("cudaapi: malformed table: " + err.Error())
	}
	return value
}
