package stage

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"sync"
	"testing"

	"sheetsync/integration/testdb"
)

// Output is safe to read while a process writes it.
type Output struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.Write(p)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buffer.String()
}

// Process is a run of the binary.
type Process struct {
	*exec.Cmd
	t        testing.TB
	Out, Err Output
}

// Start starts the binary.
func (s *Stage) Start(args ...string) *Process {
	s.T.Helper()
	p := &Process{Cmd: exec.Command(s.Program, args...), t: s.T}
	p.Dir = s.Dir
	p.Env = s.Env
	p.Stdout, p.Stderr = &p.Out, &p.Err
	p.SysProcAttr = testdb.Tethered()
	if err := p.Start(); err != nil {
		s.T.Fatal(err)
	}
	s.T.Cleanup(func() { _ = p.Process.Kill() })
	return p
}

// WantExit waits for the process to end with a status.
func (p *Process) WantExit(status int) *Process {
	p.t.Helper()
	if err := p.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) || p.ProcessState.ExitCode() != status {
		p.t.Fatalf("%q ended with %v, want status %d:\n%s", p.Args[1:], err, status, p.Said())
	}
	return p
}

// Said returns all that the process has printed.
func (p *Process) Said() string { return p.Out.String() + p.Err.String() }

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// Report is a job in the JSON that the contract promises.
type Report struct {
	Name, Run, Status, Error, URL                                          string
	Rows, Added, Updated, Unchanged, Skipped, Deleted, Rejected, Unmatched int
	Cells                                                                  int `json:"cells_written"`
	Reads, Writes, Retries, Stored                                         int
	Problems                                                               []string
}

// Reports reads what --json has printed.
func (p *Process) Reports() []Report {
	p.t.Helper()
	var result struct{ Jobs []Report }
	if err := json.Unmarshal([]byte(p.Out.String()), &result); err != nil {
		p.t.Fatalf("%v:\n%s", err, p.Said())
	}
	return result.Jobs
}

// Now runs --now, expects an exit status, and returns the first job's report.
func (s *Stage) Now(status int, args ...string) Report {
	s.T.Helper()
	return s.Start(append([]string{"--now", "--json"}, args...)...).WantExit(status).Reports()[0]
}
