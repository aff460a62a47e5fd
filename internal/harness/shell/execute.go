package shell

import (
	"bytes"
	"context"
	_ "embed" // the scripts
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/imback/imback/internal/procgroup"
)

//go:embed prologue.bash
var prologue string

// outline is one line, so that the line numbers in bash's errors are the command's own.
const outline = `eval "$(</dev/stdin)"; builtin eval "$__imback_command"; { __imback_status=$?; __imback_save; } 2>/dev/null; builtin exit "$__imback_status"`

// maxState bounds a shell's variables and functions, in bytes.
const maxState = 16 << 20

// state is what one command leaves for the next.
type state struct {
	dir string
	// script sets the variables, functions and options again. It is empty in a new shell.
	script string
}

func findBash() (string, error) {
	for _, name := range []string{"bash", "/bin/bash"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("bash is not installed, or not on PATH; ask the user to install it")
}

// execute gives bash its program on standard input, and has its state back on standard error.
func (s *Shell) execute(ctx context.Context, command string) (Result, error) {
	bash, err := findBash()
	if err != nil {
		return Result{}, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), bash, "--noprofile", "--norc", "-c", outline, "bash")
	cmd.Dir, cmd.Env = s.state.dir, slices.Concat(s.env.variables, []string{"PWD=" + s.state.dir})
	procgroup.CancelWhole(cmd)

	var printed clipped
	output, err := openStream(&printed, s.background)
	if err != nil {
		return Result{}, err
	}
	defer output.finish()
	var saved stateBuffer
	report, err := openStream(&saved, io.Discard)
	if err != nil {
		return Result{}, err
	}
	defer report.finish()
	cmd.Stdout, cmd.Stderr = output.file, report.file

	if err = s.supervise(ctx, cmd, s.program(command)); cmd.ProcessState == nil {
		return Result{}, fmt.Errorf("start bash in %s: %w", cmd.Dir, err)
	}
	output.finish()
	report.finish()
	// A shell that was killed, or gave way to another program, leaves the state as it was.
	if fields := strings.Split(saved.text.String(), "\x00"); len(fields) >= 4 {
		last := fields[len(fields)-3:]
		s.state = state{dir: last[0], script: last[1]}
	}
	return Result{Output: printed.take(), ExitCode: exitCode(cmd.ProcessState)}, err
}

// supervise runs bash until it exits or ctx ends.
func (s *Shell) supervise(ctx context.Context, cmd *exec.Cmd, program string) error {
	input, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	// The reaper hears of bash before bash hears of the command.
	s.reaper.watch(cmd)
	defer s.reaper.release(cmd)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_, _ = io.WriteString(input, program)
		_ = input.Close()
		_ = cmd.Wait() // the exit code says all
	}()
	select {
	case <-exited:
		return nil
	case <-ctx.Done():
		terminate(cmd)
		<-exited
		return context.Cause(ctx)
	}
}

// program sets bash up for a command. It is in braces, so that a part of it does nothing.
func (s *Shell) program(command string) string {
	restore := ""
	if s.state.script != "" {
		restore = "unset -v " + strings.Join(s.env.names, " ") + "\n" + s.state.script
	}
	folder := `"$PWD"`
	if runtime.GOOS == "windows" {
		folder = `"$(builtin pwd -W)"`
	}
	return fmt.Sprintf("{\n%s\n{ eval %s; } 2>/dev/null\n__imback_command=%s\n}",
		strings.Replace(prologue, `"$PWD"`, folder, 1), Quote(restore), Quote(command))
}

// Quote returns text as one word of a shell line.
func Quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// stateBuffer drops a state that is too large to keep.
type stateBuffer struct {
	text bytes.Buffer
	size int
}

func (b *stateBuffer) Write(data []byte) (int, error) {
	if b.size += len(data); b.size > maxState {
		b.text.Reset()
		return len(data), nil
	}
	return b.text.Write(data)
}
