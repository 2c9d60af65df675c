package report

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/cudalint/cudalint/analyzer/result"
	"github.com/cudalint/cudalint/internal/base/printable"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

var (
	annotationKinds = map[result.Level]string{result.Error: "error", result.Warning: "warning", result.Note: "notice"}

	messageEscapes  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscapes = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// gitHub writes one workflow command a finding, which GitHub Actions shows as an annotation.
func gitHub(r *lint.Result, _ Palette) (Document, error) {
	var out bytes.Buffer
	for _, f := range r.Report().Findings {
		at := f.Location
		properties := fmt.Sprintf("file=%s,line=%d,endLine=%d", propertyEscapes.Replace(at.Path), at.Start.Line, at.End.Line)
		if at.Start.Line == at.End.Line {
			properties += fmt.Sprintf(",col=%d,endColumn=%d", at.Start.Column, at.End.Column)
		}
		command := fmt.Sprintf("::%s %s,title=%s::%s", annotationKinds[f.Level], properties,
			propertyEscapes.Replace("cudalint: "+f.Rule), messageEscapes.Replace(strings.Join(describe(&f), "\n")))
		out.WriteString(printable.Escape(command) + "\n")
	}
	return Document{Text: out.Bytes()}, nil
}

// describe spells a finding out, for formats that have one place and one text.
func describe(f *result.Finding) []string {
	lines := []string{f.Message}
	for _, at := range f.Related {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", at.Path, at.Start.Line, at.Label))
	}
	for _, note := range f.Notes {
		lines = append(lines, "note: "+note)
	}
	if f.Remedy != "" {
		lines = append(lines, "help: "+f.Remedy)
	}
	return lines
}
