package lsp

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/cudalint/cudalint/internal/base/version"
)

const toolName = "cudalint"

// server keeps the editor's documents in step, and tells it what was found in them.
type server struct {
	protocol.UnimplementedServer
	client      protocol.Client
	workspace   *workspace
	edited      chan struct{}
	exit        chan struct{}
	exitOnce    sync.Once
	initialized atomic.Bool
	shutDown    atomic.Bool

	// Only the goroutine that publishes uses these.
	shown    []document
	problems []string
}

func (s *server) Initialize(context.Context, *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	s.initialized.Store(true)
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: toolName, Version: protocol.NewOptional(version.String())},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: protocol.Boolean(true),
			},
			HoverProvider:      protocol.Boolean(true),
			CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
		},
	}, nil
}

func (s *server) Shutdown(context.Context) error {
	s.shutDown.Store(true)
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exitOnce.Do(func() { close(s.exit) })
	return nil
}

func (s *server) DidOpen(_ context.Context, params *protocol.DidOpenTextDocumentParams) error {
	s.workspace.set(params.TextDocument.URI, params.TextDocument.Version, params.TextDocument.Text)
	return s.wake()
}

func (s *server) DidChange(_ context.Context, params *protocol.DidChangeTextDocumentParams) error {
	for _, change := range params.ContentChanges {
		whole, ok := change.(*protocol.TextDocumentContentChangeWholeDocument)
		if !ok {
			return fmt.Errorf("%s takes whole documents, not ranges", toolName)
		}
		s.workspace.set(params.TextDocument.URI, params.TextDocument.Version, whole.Text)
	}
	return s.wake()
}

func (s *server) DidClose(_ context.Context, params *protocol.DidCloseTextDocumentParams) error {
	s.workspace.close(params.TextDocument.URI)
	return s.wake()
}

func (s *server) DidSave(context.Context, *protocol.DidSaveTextDocumentParams) error {
	s.workspace.reload()
	return s.wake()
}

func (s *server) DidChangeWatchedFiles(context.Context, *protocol.DidChangeWatchedFilesParams) error {
	s.workspace.reload()
	return s.wake()
}

func (s *server) wake() error {
	select {
	case s.edited <- struct{}{}:
	default:
	}
	return nil
}

// publish sends the findings of every open document, since an edit of one can change those of another.
// An error in sending means that the editor has gone, which the connection reports.
func (s *server) publish(ctx context.Context) {
	state := s.workspace.analyse()
	for _, old := range s.shown {
		if !slices.ContainsFunc(state.documents, func(d document) bool { return d.uri == old.uri }) {
			_ = s.client.PublishDiagnostics(ctx, &protocol.PublishDiagnosticsParams{URI: old.uri, Diagnostics: []protocol.Diagnostic{}})
		}
	}
	for _, d := range state.documents {
		params := &protocol.PublishDiagnosticsParams{URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: []protocol.Diagnostic{}}
		for _, f := range state.findings[d.path] {
			params.Diagnostics = append(params.Diagnostics, state.diagnostic(f.Finding))
		}
		for _, skip := range state.skips[d.path] {
			params.Diagnostics = append(params.Diagnostics, skipDiagnostic(skip))
		}
		_ = s.client.PublishDiagnostics(ctx, params)
	}
	for _, problem := range state.problems {
		if !slices.Contains(s.problems, problem) {
			_ = s.client.ShowMessage(ctx, &protocol.ShowMessageParams{Type: protocol.MessageTypeWarning, Message: toolName + ": " + problem})
		}
	}
	s.shown, s.problems = state.documents, state.problems
}
