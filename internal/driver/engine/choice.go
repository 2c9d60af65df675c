package engine

import (
	"fmt"

	"github.com/cudalint/cudalint/internal/cxx/index"
)

// Choice picks a function of a file by its name, or by one of its lines. The zero value picks all.
type Choice struct {
	Name string
	Line int
}

func (c Choice) matches(f index.Found) bool {
	if c.Line > 0 {
		span := f.Span()
		return span.Line() <= c.Line && c.Line <= span.File.LineOf(int(span.End))
	}
	return c.Name == "" || c.Name == f.Title() || c.Name == f.Name.String()
}

// String completes the words "no function".
func (c Choice) String() string {
	if c.Line > 0 {
		return fmt.Sprintf("at line %d", c.Line)
	}
	return fmt.Sprintf("%q", c.Name)
}
