package bench_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// adoptOrphans keeps detached work among this process's descendants, where it is counted.
func adoptOrphans(b *testing.B) {
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0) })
}

// settle waits for every descendant to end, and returns the processor time of all so far.
func settle() time.Duration {
	for {
		if _, err := unix.Wait4(-1, nil, 0, nil); errors.Is(err, unix.ECHILD) {
			break
		}
	}
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// running is a started agent.
type running struct {
	*exec.Cmd
	began  time.Time
	output bytes.Buffer
}

func begin(cmd *exec.Cmd) (*running, error) {
	r := &running{Cmd: cmd, began: time.Now()}
	cmd.Stdout, cmd.Stderr = &r.output, &r.output
	return r, cmd.Start()
}

func (r *running) wait(b *testing.B) {
	if err := r.Wait(); err != nil {
		b.Fatalf("%s: %v\n%s", r.Path, err, &r.output)
	}
}

// footprint is memory in megabytes.
type footprint struct {
	// summed counts a page for every process that maps it, and shared divides it among them.
	summed, shared float64
}

// watchMemory samples all descendants until stop is called, which returns the most that they held at once.
func watchMemory() (stop func() footprint) {
	done, result := make(chan struct{}), make(chan footprint)
	go func() {
		var peak footprint
		for isOurs := map[string]bool{}; ; {
			select {
			case <-done:
				result <- peak
				return
			case <-time.After(time.Millisecond):
				now := sampleMemory(isOurs)
				peak = footprint{max(peak.summed, now.summed), max(peak.shared, now.shared)}
			}
		}
	}()
	return func() footprint {
		close(done)
		return <-result
	}
}

// sampleMemory adds the processes that are new to isOurs.
func sampleMemory(isOurs map[string]bool) (total footprint) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		id := entry.Name()
		if _, known := isOurs[id]; !known {
			isOurs[id] = isDescendant(id)
		}
		if isOurs[id] && hasOwnProgram(id) {
			rollup, _ := os.ReadFile("/proc/" + id + "/smaps_rollup")
			total.summed += megabytes(string(rollup), "Rss")
			total.shared += megabytes(string(rollup), "Pss")
		}
	}
	return total
}

func isDescendant(id string) bool {
	const parentField = 1
	parent := statField(id, parentField)
	return parent == os.Getpid() || parent > 0 && isDescendant(strconv.Itoa(parent))
}

// hasOwnProgram is false between fork and exec, when a child shows its parent's pages.
func hasOwnProgram(id string) bool {
	const flagsField, forkedWithoutExec = 6, 0x40
	return statField(id, flagsField)&forkedWithoutExec == 0
}

// statField counts from after the program's name. It is zero for a process that has ended.
func statField(id string, field int) (value int) {
	stat, _ := os.ReadFile("/proc/" + id + "/stat")
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); field < len(fields) {
		value, _ = strconv.Atoi(fields[field])
	}
	return value
}

func megabytes(rollup, name string) float64 {
	var kib float64
	_, line, _ := strings.Cut(rollup, "\n"+name+":")
	_, _ = fmt.Sscan(line, &kib) // A process that has ended holds nothing.
	return kib * 1024 / 1e6
}
