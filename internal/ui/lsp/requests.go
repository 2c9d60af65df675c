package lsp

import (
	"context"
	"errors"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/cudalint/cudalint/internal/base/finding"
	"github.com/cudalint/cudalint/internal/driver/engine"
	"github.com/cudalint/cudalint/internal/driver/outline"
	"github.com/cudalint/cudalint/internal/driver/suppress"
	"github.com/cudalint/cudalint/internal/fix/rewrite"
	"github.com/cudalint/cudalint/internal/ui/rulepage"
	"github.com/cudalint/cudalint/rules"
)

// findingsOn returns a document's findings that touch a run of lines.
func (state *snapshot) findingsOn(at uri.URI, first, last uint32) []fixable {
	i := slices.IndexFunc(state.documents, func(d document) bool { return d.uri == at })
	if i < 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(state.findings[state.documents[i].path]), func(f fixable) bool {
		lines := rangeOf(f.At.Span)
		return lines.End.Line < first || last < lines.Start.Line
	})
}

func (s *server) Hover(_ context.Context, params *protocol.HoverParams) (*protocol.Hover, error) {
	var pages []string
	at := params.Position
	for _, f := range s.workspace.analyse().findingsOn(params.TextDocument.URI, at.Line, at.Line) {
		if page := rulepage.Markdown(rules.ByID(f.Rule)); holds(rangeOf(f.At.Span), at) && !slices.Contains(pages, page) {
			pages = append(pages, page)
		}
	}
	if pages == nil {
		return nil, nil
	}
	return &protocol.Hover{Contents: &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: strings.Join(pages, "\n")}}, nil
}

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	fixes, ignores := []protocol.CommandOrCodeAction{}, []protocol.CommandOrCodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return fixes, nil
	}
	s.workspace.analysing.Lock()
	defer s.workspace.analysing.Unlock()
	state := s.workspace.catchUp()
	found := state.findingsOn(params.TextDocument.URI, params.Range.Start.Line, params.Range.End.Line)
	if len(found) == 0 {
		return fixes, nil
	}
	asked := make([]*finding.Finding, len(found))
	for i := range found {
		asked[i] = &found[i].Finding
	}
	if _, faults := found[0].fixer.Fix(asked, engine.Exhaustive); faults != nil {
		return nil, errors.New(faults[0].Reason)
	}
	file := found[0].At.Span.File
	statements, text := outline.Scan(file), rewrite.Open(file)
	for _, f := range asked {
		if f.Fix != nil {
			action := state.action(f, f.Fix)
			action.IsPreferred = new(true)
			fixes = append(fixes, action)
		}
		if f.Rule != suppress.UnusedRule {
			comment := text.Comment(statements.Statement(f.At.Span).Start, toolName+": ignore["+f.Rule+"]")
			ignores = append(ignores, state.action(f, &finding.Fix{Title: "ignore this `" + f.Rule + "`", Edits: []finding.Edit{comment}}))
		}
	}
	return append(fixes, ignores...), nil
}
