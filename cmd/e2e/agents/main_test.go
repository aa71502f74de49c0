//go:build integration && linux

// Package agents puts mayi in front of real agent programs, driven by a scripted model.
package agents

import (
	"fmt"
	"os"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

// agentsVariable names the folder that .ci/install-agents filled.
const agentsVariable = "MAYI_TEST_AGENTS"

// copilotPackage is where Copilot CLI unpacks itself, which would take seconds for each test's home.
var copilotPackage string

func TestMain(m *testing.M) {
	if os.Getenv(agentsVariable) == "" {
		fmt.Fprintf(os.Stderr, "no agents to test: run .ci/install-agents DIR, and set %s=DIR\n", agentsVariable)
		if os.Getenv("CI") == "true" {
			os.Exit(1)
		}
		return
	}
	os.Exit(rig.Main(func() int {
		os.Setenv("MAYI_TEST_BINARY", rig.Binary) // built once, outside the namespaces
		return isolated(func() int {
			var err error
			if copilotPackage, err = os.MkdirTemp("", "mayi-copilot-"); err != nil {
				panic(err)
			}
			defer os.RemoveAll(copilotPackage)
			return m.Run()
		})
	}))
}
