//go:build bench && unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"go.lsp.dev/uri"
)

// server is a language server with one open document.
type server struct {
	cmd      *exec.Cmd
	in       io.Writer
	out      *bufio.Reader
	document uri.URI
	version  int
}

type object = map[string]any

// openInServer starts a server, and returns its first diagnostics.
func openInServer(binary, dir, path string, text []byte) (s *server, diagnostics string, err error) {
	s = &server{cmd: exec.Command(binary, "lsp", "--level", "note"), document: uri.File(path), version: 1}
	s.cmd.Dir, s.cmd.Stderr = dir, os.Stderr
	in, inErr := s.cmd.StdinPipe()
	out, outErr := s.cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, s.cmd.Start()); err != nil {
		return nil, "", err
	}
	s.in, s.out = in, bufio.NewReader(out)
	err = errors.Join(
		s.send(object{"id": 1, "method": "initialize", "params": object{"capabilities": object{}}}),
		s.send(object{"method": "textDocument/didOpen", "params": object{
			"textDocument": object{"uri": s.document, "languageId": "cuda", "version": s.version, "text": string(text)},
		}}))
	if err == nil {
		diagnostics, err = s.diagnostics()
	}
	if err != nil {
		s.stop()
	}
	return s, diagnostics, err
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // it may have ended by itself
	_ = s.cmd.Wait()         // which reports the signal
}

// change gives the document another text, and returns its diagnostics and the seconds of CPU that they took.
func (s *server) change(text []byte) (diagnostics string, cpu float64, err error) {
	before, err := s.cpuAtRest()
	if err != nil {
		return "", 0, err
	}
	s.version++
	if err := s.send(object{"method": "textDocument/didChange", "params": object{
		"textDocument": object{"uri": s.document, "version": s.version}, "contentChanges": []object{{"text": string(text)}},
	}}); err != nil {
		return "", 0, err
	}
	if diagnostics, err = s.diagnostics(); err != nil {
		return "", 0, err
	}
	after, err := s.cpuAtRest()
	return diagnostics, (after - before).Seconds(), err
}

func (s *server) send(message object) error {
	message["jsonrpc"] = "2.0"
	body, err := json.Marshal(message)
	if err == nil {
		_, err = fmt.Fprintf(s.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return err
}

// diagnostics waits for those of the document's present version.
func (s *server) diagnostics() (string, error) {
	for {
		header, err := textproto.NewReader(s.out).ReadMIMEHeader()
		if err != nil {
			return "", fmt.Errorf("the server's answer: %w", err)
		}
		length, err := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
		if err != nil {
			return "", err
		}
		body, err := io.ReadAll(io.LimitReader(s.out, length))
		if err != nil {
			return "", err
		}
		var message struct {
			Params struct {
				Version     int
				Diagnostics json.RawMessage
			}
		}
		if err := json.Unmarshal(body, &message); err != nil {
			return "", err
		}
		if message.Params.Diagnostics != nil && message.Params.Version == s.version {
			return string(message.Params.Diagnostics), nil
		}
	}
}

// cpuAtRest waits until the server is idle, so that collecting an edit's garbage counts for that edit.
func (s *server) cpuAtRest() (time.Duration, error) {
	const pause, idle = 100 * time.Millisecond, 2 * time.Millisecond
	for last := -time.Hour; ; time.Sleep(pause) {
		now, err := s.cpu()
		if err != nil || now-last < idle {
			return now, err
		}
		last = now
	}
}

// cpu adds up the time of the server's threads, which is finer than that of the process.
func (s *server) cpu() (total time.Duration, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.cmd.Process.Pid)) // the pattern is well formed
	if len(threads) == 0 {
		return 0, errors.New("the CPU time of a running process is read from Linux's /proc/PID/task/*/schedstat, which is not there")
	}
	for _, path := range threads {
		var spent time.Duration
		text, err := os.ReadFile(path)
		if err == nil {
			_, err = fmt.Sscan(string(text), &spent)
		}
		if err != nil {
			return 0, err
		}
		total += spent
	}
	return total, nil
}
