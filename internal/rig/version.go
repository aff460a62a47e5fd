package rig

import (
	"context"
	"fmt"
	"regexp"
)

// Version runs the client in the throw-away home, which it writes to even for this.
func (p place) Version(ctx context.Context) (string, error) {
	stdout, err := p.Command(ctx, "--version")
	if err != nil {
		return "", err
	}
	version := regexp.MustCompile(`\d+\.\d+[\w.+-]*`).FindString(stdout)
	if version == "" {
		return "", fmt.Errorf("%s --version printed no version: %q", p.binary, tail(stdout))
	}
	return version, nil
}
