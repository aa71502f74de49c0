package runner

import (
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/mayi/mayi/bridge/agent/driver"
	"github.com/mayi/mayi/bridge/agent/driver/acp"
	"github.com/mayi/mayi/bridge/agent/driver/claude"
	"github.com/mayi/mayi/bridge/agent/driver/codex"
	"github.com/mayi/mayi/bridge/agent/driver/scripted"
)

// drivers is in the order in which a default is chosen.
var drivers = []*driver.Driver{claude.Driver, codex.Driver, acp.Gemini, acp.Copilot, acp.OpenCode, acp.Any, scripted.Driver}

// Agents lists the values of --agent.
func Agents() (names []string) {
	for _, each := range drivers {
		names = append(names, each.Name)
	}
	return names
}

// Installed lists the agents whose programs are on the PATH.
func Installed() (names []string) {
	for _, each := range drivers {
		if len(each.Command) == 0 {
			continue
		}
		if _, err := exec.LookPath(each.Command[0]); err == nil {
			names = append(names, each.Name)
		}
	}
	return names
}

func driverNamed(name string) (*driver.Driver, error) {
	if i := slices.Index(Agents(), name); i >= 0 {
		return drivers[i], nil
	}
	return nil, fmt.Errorf("there is no agent %q: choose one of %s", name, strings.Join(Agents(), ", "))
}
