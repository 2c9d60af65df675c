// Package lsp is the language server: findings for unsaved text, their fixes, and their rules' pages.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/cudalint/cudalint/internal/driver/lint"
)

// typingPause is how long the text must rest before it is analysed.
const typingPause = 150 * time.Millisecond

var errNoShutdown = errors.New("the editor left without asking the server to shut down")

// Serve talks to one editor until it says to exit, or hangs up. The options' paths and overlay are not used.
func Serve(in io.Reader, out io.Writer, options lint.Options) error {
	conn := jsonrpc2.NewConn(jsonrpc2.NewStream(stdio{in, out}), jsonrpc2.WithCodec(codec{}))
	s := &server{client: protocol.ClientDispatcher(conn), workspace: newWorkspace(options), edited: make(chan struct{}, 1), exit: make(chan struct{})}
	ctx, cancel := context.WithCancel(context.Background())
	var publisher sync.WaitGroup
	defer publisher.Wait()
	defer cancel()
	publisher.Go(func() { s.publishAfterEdits(ctx) })

	// Messages are handled in the order of the wire, so that edits cannot overtake each other.
	conn.Go(ctx, s.surviving(s.inSession(protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler))))
	select {
	case <-s.exit:
	case <-conn.Done():
		if err := conn.Err(); err != nil {
			return fmt.Errorf("language server: %w", err)
		}
	}
	if !s.shutDown.Load() {
		return errNoShutdown
	}
	return nil
}

// inSession refuses requests before initialize and after shutdown, and drops notifications there, as the protocol demands.
func (s *server) inSession(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (any, error) {
		var refusal error
		switch initializes := request.Method() == protocol.MethodInitialize; {
		case request.Method() == protocol.MethodExit:
		case s.shutDown.Load():
			refusal = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server has been shut down")
		case initializes && s.initialized.Load():
			refusal = jsonrpc2.NewError(jsonrpc2.InvalidRequest, "the server is already initialized")
		case !initializes && !s.initialized.Load():
			refusal = jsonrpc2.NewError(jsonrpc2.ServerNotInitialized, "send initialize first")
		}
		switch {
		case refusal == nil:
			return handle(ctx, request)
		case request.IsCall():
			return nil, refusal
		}
		return nil, nil
	}
}

// surviving keeps one bad message from ending the connection, as an error from a notification would.
func (s *server) surviving(handle jsonrpc2.Handler) jsonrpc2.Handler {
	return func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		defer func() {
			if fault := recover(); fault != nil {
				result, err = nil, fmt.Errorf("internal fault: %v", fault)
			}
			if err != nil && !request.IsCall() {
				_ = s.client.LogMessage(ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeLog, Message: request.Method() + ": " + err.Error()})
				err = nil
			}
		}()
		return handle(ctx, request)
	}
}

func (s *server) publishAfterEdits(ctx context.Context) {
	var rested <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.edited:
			rested = time.After(typingPause)
		case <-rested:
			s.publish(ctx)
		}
	}
}

// stdio leaves closing the streams to their owner.
type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// codec is the protocol's own JSON, which knows its unions.
type codec struct{}

func (codec) Marshal(value any) ([]byte, error)      { return protocol.Marshal(value) }
func (codec) Unmarshal(data []byte, value any) error { return protocol.Unmarshal(data, value) }
