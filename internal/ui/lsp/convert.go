package lsp

import (
	"cmp"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/base/source"
	"github.com/cudalint/cudalint/internal/ui/rulepage"
	"github.com/cudalint/cudalint/rules"
)

var severities = map[finding.Level]protocol.DiagnosticSeverity{
	finding.Error:   protocol.DiagnosticSeverityError,
	finding.Warning: protocol.DiagnosticSeverityWarning,
	finding.Note:    protocol.DiagnosticSeverityInformation,
}

func rangeOf(span source.Span) protocol.Range {
	position := func(offset int32) protocol.Position {
		at := span.File.Position(int(offset))
		return protocol.Position{Line: uint32(at.Line - 1), Character: uint32(at.UTF16Column - 1)}
	}
	return protocol.Range{Start: position(span.Start), End: position(span.End)}
}

func holds(r protocol.Range, at protocol.Position) bool {
	compare := func(a, b protocol.Position) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character))
	}
	return compare(r.Start, at) <= 0 && compare(at, r.End) <= 0
}

// uriOf names an open file as the editor does, which may be through a link.
func (state *snapshot) uriOf(file *source.File) uri.URI {
	for _, d := range state.documents {
		if d.path == file.Path {
			return d.uri
		}
	}
	return uri.File(file.Path)
}

func (state *snapshot) diagnostic(f finding.Finding) protocol.Diagnostic {
	lines := []string{f.Message}
	for _, note := range f.Notes {
		lines = append(lines, "note: "+note)
	}
	if f.Remedy != "" {
		lines = append(lines, "help: "+f.Remedy)
	}
	d := protocol.Diagnostic{
		Range: rangeOf(f.At.Span), Severity: severities[f.Level], Message: protocol.String(strings.Join(lines, "\n")),
		Source: protocol.NewOptional(toolName), Code: protocol.String(f.Rule),
		CodeDescription: protocol.CodeDescription{Href: uri.URI(rulepage.URL(rules.ByID(f.Rule)))},
	}
	shown := map[source.Span]bool{f.At.Span: true}
	for _, places := range [][]finding.Place{f.Related, f.Path} {
		for _, place := range places {
			if place.Span.Valid() && !shown[place.Span] {
				shown[place.Span] = true
				d.RelatedInformation = append(d.RelatedInformation, protocol.DiagnosticRelatedInformation{
					Location: protocol.Location{URI: state.uriOf(place.Span.File), Range: rangeOf(place.Span)}, Message: place.Label,
				})
			}
		}
	}
	return d
}

func skipDiagnostic(skip finding.Skip) protocol.Diagnostic {
	line := protocol.Range{Start: protocol.Position{Line: uint32(skip.Line - 1)}, End: protocol.Position{Line: uint32(skip.Line)}}
	return protocol.Diagnostic{
		Range: line, Severity: protocol.DiagnosticSeverityInformation, Message: protocol.String("skipped: " + skip.Reason), Source: protocol.NewOptional(toolName),
	}
}

func (state *snapshot) action(f *finding.Finding, fix *finding.Fix) *protocol.CodeAction {
	changes := map[uri.URI][]protocol.TextEdit{}
	for _, edit := range fix.Edits {
		at := state.uriOf(edit.Span.File)
		changes[at] = append(changes[at], protocol.TextEdit{Range: rangeOf(edit.Span), NewText: edit.Text})
	}
	return &protocol.CodeAction{
		Title: strings.ToUpper(fix.Title[:1]) + fix.Title[1:], Kind: new(protocol.CodeActionKindQuickFix),
		Diagnostics: []protocol.Diagnostic{state.diagnostic(*f)}, Edit: &protocol.WorkspaceEdit{Changes: changes},
	}
}
