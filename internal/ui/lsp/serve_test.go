package lsp

import (
	"errors"
	"net"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/cudalint/cudalint/internal/base/testtool"
	"github.com/cudalint/cudalint/internal/driver/lint"
)

func TestRequestsOutsideASessionAreRefused(t *testing.T) {
	near, far := net.Pipe()
	served := make(chan error)
	go func() { served <- Serve(far, far, lint.Options{Dir: t.TempDir()}) }()
	editor := jsonrpc2.NewConn(jsonrpc2.NewStream(near))
	editor.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
	defer editor.Close()
	params := map[string]any{"capabilities": struct{}{}, "textDocument": map[string]string{"uri": "file:///a.cu"}, "position": map[string]int{"line": 0, "character": 0}}
	for i, step := range []struct {
		method string
		want   jsonrpc2.Code
	}{
		{"textDocument/hover", jsonrpc2.ServerNotInitialized}, {"shutdown", jsonrpc2.ServerNotInitialized},
		{"initialize", 0}, {"initialize", jsonrpc2.InvalidRequest}, {"textDocument/hover", 0},
		{"shutdown", 0}, {"textDocument/hover", jsonrpc2.InvalidRequest}, {"initialize", jsonrpc2.InvalidRequest},
	} {
		_, err := editor.Call(t.Context(), step.method, params, nil)
		if refusal, ok := errors.AsType[*jsonrpc2.Error](err); ok && refusal.Code != step.want || !ok && (err != nil || step.want != 0) {
			t.Errorf("step %d, %s: got %v, want the code %d", i, step.method, err, step.want)
		}
	}
	testtool.Must(t, editor.Notify(t.Context(), "exit", nil))
	testtool.Must(t, <-served)
}
