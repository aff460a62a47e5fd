package rig

import (
	"context"
	"os/exec"
)

// Offline calls start where only loopback can be reached, if the system allows it.
// The sockets that start opens and the children that it starts stay there.
func Offline(start func() error) error {
	_, err := withoutNetwork(start)
	return err
}

func (c *claudeClient) Unattended(ctx context.Context, modelURL, prompt string) *exec.Cmd {
	args := []string{"--print", "--permission-mode=default", "--allowedTools=Bash", "--", prompt}
	return c.prepared(ctx, modelURL, args, claudeEnv(modelURL))
}

func (c *codexClient) Unattended(ctx context.Context, modelURL, prompt string) *exec.Cmd {
	run := Run{Args: []string{"--config", `sandbox_mode="danger-full-access"`}}
	args, env := codexLaunch(c.Project, run, "exec", "--skip-git-repo-check", "--", prompt).command(modelURL)
	return c.prepared(ctx, modelURL, args, env)
}

func (p place) prepared(ctx context.Context, modelURL string, args, env []string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.binary, args...)
	cmd.Dir, cmd.Env = p.Project, p.environ(modelURL, env)
	return cmd
}
