package rig

import (
	"context"
	"fmt"
	"regexp"

	"github.com/imback/imback/internal/standin"
)

// Version runs the client in the throw-away home, which it writes to even for this.
func (p place) Version(ctx context.Context) (string, error) {
	command := func(string) (args, env []string) { return []string{"--version"}, nil }
	client, err := p.start(ctx, launch{dir: p.Project, model: standin.New(standin.Script{}), command: command})
	if err != nil {
		return "", err
	}
	result, err := client.finish(nil)
	if err != nil {
		return "", err
	}
	version := regexp.MustCompile(`\d+\.\d+[\w.+-]*`).FindString(result.Stdout)
	if version == "" {
		return "", fmt.Errorf("%s --version printed no version: %q", p.binary, tail(result.Stdout))
	}
	return version, nil
}
