// Package served runs the real `imback serve` in a sandbox, and calls it as its pages do.
package served

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"sync"
	"syscall"
	"testing"

	"github.com/imback/imback/test/sandbox"
)

// Server is one process, which is stopped when the test ends.
type Server struct {
	URL   string `json:"url"`
	Link  string `json:"link"`
	Token string `json:"token"`

	t    testing.TB
	cmd  *exec.Cmd
	wait func() error
}

// Start returns once the server listens, on a free port unless addr names one.
func Start(t testing.TB, b *sandbox.Box, addr ...string) *Server {
	t.Helper()
	cmd := b.Command(t.Context(), "imback", "serve", "--json", "--addr", append(addr, "127.0.0.1:0")[0])
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, cmd: cmd, wait: sync.OnceValue(cmd.Wait)}
	t.Cleanup(func() { _ = s.wait() })
	if err := json.NewDecoder(stdout).Decode(s); err != nil {
		t.Fatalf("imback serve: %v, %v\n%s", err, s.wait(), &stderr)
	}
	return s
}

// Kill ends the process as a crash would.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill()
	_ = s.wait()
}

// Stop asks the process to end, and returns an error unless it exits 0.
func (s *Server) Stop() error {
	_ = s.cmd.Cancel()
	return s.wait()
}

// Open sends a request with the token: a GET without a body, and a POST with one.
func (s *Server) Open(path string, body any) (*http.Response, error) {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		data, _ = json.Marshal(body)
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, s.URL+path, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.Token)
	return http.DefaultClient.Do(request)
}

// Try returns the status and the text of the answer, or zero and why there was none.
func (s *Server) Try(path string, body any) (status int, text string) {
	response, err := s.Open(path, body)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(data)
}

// Call decodes the answer to a request that must succeed.
func Call[T any](s *Server, path string, body any) (answer T) {
	s.t.Helper()
	status, text := s.Try(path, body)
	err := json.Unmarshal([]byte(text), &answer)
	if status != http.StatusOK {
		err = fmt.Errorf("status %d", status)
	}
	if err != nil {
		s.t.Fatalf("%s: %v: %.2000s", path, err, text)
	}
	return answer
}
