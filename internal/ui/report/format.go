// Package report renders a run's result for people and for other programs.
package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/base/suggest"
	"github.com/cudalint/cudalint/internal/driver/lint"
	"github.com/cudalint/cudalint/sarif"
)

// Document is a rendered report.
type Document struct {
	Text    []byte
	Warning string // what the format could not hold, for the summary
}

// Format renders a result. Only text uses the palette.
type Format func(*lint.Result, Palette) (Document, error)

var formats = map[string]Format{"text": Text, "json": plainJSON, "sarif": sarifLog, "github": gitHub, "gitlab": gitLab}

// FormatNames returns what ParseFormat accepts.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// ParseFormat returns the format with the given name.
func ParseFormat(name string) (Format, error) {
	if formats[name] == nil {
		return nil, suggest.Unknown("format", name, FormatNames())
	}
	return formats[name], nil
}

func plainJSON(r *lint.Result, _ Palette) (Document, error) {
	text, err := printable.JSON(r.Report())
	return Document{Text: text}, err
}

func sarifLog(r *lint.Result, _ Palette) (Document, error) {
	var log bytes.Buffer
	omitted, err := sarif.Write(&log, r.Report())
	document := Document{Text: log.Bytes()}
	if omitted > 0 {
		document.Warning = fmt.Sprintf("the SARIF leaves out the %s, to stay within GitHub's limits; --format json has them all",
			count(omitted, "least serious finding"))
	}
	return document, err
}
