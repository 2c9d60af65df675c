package report

import "github.com/cudalint/cudalint/internal/base/finding"

// Palette says whether text is coloured.
type Palette bool

// The palettes.
const (
	Plain    Palette = false
	Coloured Palette = true
)

// style holds the parameters of an ANSI graphics sequence.
type style string

const (
	bold   style = "1"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	blue   style = "1;34"
	cyan   style = "1;36"
)

var levelStyles = map[finding.Level]style{finding.Error: red, finding.Warning: yellow, finding.Note: cyan}

func (p Palette) paint(s style, text string) string {
	if p == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}
