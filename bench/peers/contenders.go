//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A contender is a program to measure.
type contender struct {
	name    string
	version string // of a peer
	prepare func(context.Context) error
	command func(address string) []string
	// settings, if not nil, are posted to /configure once it runs.
	settings map[string]any
	// fields ask it for a vote, beside a request's messages. The floor has none.
	fields map[string]any
}

const (
	itsHubVersion  = "1.2.0"
	optillmVersion = "0.4.0"
)

// contenders sets each to draw every sample, to vote once, and to log as little as it can.
func contenders(dir, upstream string) []contender {
	base, binary := upstream+"/v1", filepath.Join(dir, "mirror")
	return []contender{{
		name:    "floor",
		prepare: func(context.Context) error { return nil },
		command: func(address string) []string {
			return append(self("floor", address), "-upstream", upstream, "-samples", strconv.Itoa(*samples))
		},
	}, {
		name:    "mirror",
		prepare: func(ctx context.Context) error { return execute(ctx, "go", "build", "-o", binary, "./cmd/mirror") },
		command: func(address string) []string {
			return []string{
				binary, "serve", "--listen", address, "--model", "vllm/standin", "--base-url", base,
				"--method", "self", "--stop", "never", "--samples", strconv.Itoa(*samples),
			}
		},
		fields: map[string]any{"model": "mirror"},
	}, {
		name: "its-hub", version: itsHubVersion,
		prepare: func(ctx context.Context) error { return venv(ctx, "its-hub", "its-hub[iaas]=="+itsHubVersion) },
		command: func(address string) []string {
			return onAddress(address, tool("its-hub", "its-iaas"), "--log-level", "ERROR")
		},
		settings: map[string]any{
			"endpoint": base, "api_key": "none", "model": "standin",
			"alg": "self-consistency", "regex_patterns": []string{`answer is (\d+)`},
		},
		fields: map[string]any{"model": "standin", "budget": *samples},
	}, {
		name: "optillm", version: optillmVersion,
		// In full it needs PyTorch and gigabytes more, for plugins that a vote
		// does not use. Leaving those out can only lower its memory.
		prepare: func(ctx context.Context) error {
			return venv(ctx, "optillm",
				"flask openai httpx cerebras_cloud_sdk numpy networkx sympy "+
					"z3-solver<=4.15.4.0 aiohttp math-verify PyYAML",
				"--no-deps optillm=="+optillmVersion)
		},
		command: func(address string) []string {
			return onAddress(address, tool("optillm", "optillm"), "--base-url", base, "--log", "error")
		},
		fields: map[string]any{"model": "majority_voting-standin", "k": *samples},
	}}
}

// self returns the command that runs this program in another role.
func self(role, address string) []string {
	return []string{"/proc/self/exe", "-role", role, "-listen", address}
}

func onAddress(address string, command ...string) []string {
	host, port, _ := net.SplitHostPort(address)
	return append(command, "--host", host, "--port", port)
}

// tool returns the path of a program in a peer's virtual environment.
func tool(peer, program string) string {
	path, _ := filepath.Abs(filepath.Join(".tools", peer, "bin", program))
	return path
}

var errNotInstalled = errors.New("it is not installed; add -install")

// venv finds a peer's virtual environment. Under -install it makes it, running
// pip once for each list of arguments.
func venv(ctx context.Context, peer string, installs ...string) error {
	if !*install {
		if _, err := os.Stat(tool(peer, "pip")); err != nil {
			return errNotInstalled
		}
		return nil
	}
	if err := execute(ctx, "python3", "-m", "venv", filepath.Join(".tools", peer)); err != nil {
		return err
	}
	for _, args := range installs {
		pip := "install --quiet --disable-pip-version-check --no-warn-conflicts " + args
		if err := execute(ctx, tool(peer, "pip"), strings.Fields(pip)...); err != nil {
			return err
		}
	}
	return nil
}

func execute(ctx context.Context, program string, args ...string) error {
	if out, err := exec.CommandContext(ctx, program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}
