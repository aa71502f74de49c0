package doctor

import (
	"context"
	"strings"

	"github.com/mayi/mayi/cmd/internal/install"
)

// checkHooks looks for what hosts keep quiet about: a hook that is installed, but that they would not run or obey.
func (e *exam) checkHooks(context.Context) {
	if e.Program == "" {
		return
	}
	installed := false
	for _, host := range install.Hosts() {
		report := install.Check(host, e.Program, ".")
		for _, fault := range report.Faults {
			e.found(host+" hook", Fail, fault.Problem, fault.Fix)
		}
		if report.File != "" && len(report.Faults) == 0 {
			e.ok(host+" hook", "on %s, in %s", strings.Join(report.Events, " and "), report.File)
		}
		installed = installed || report.File != ""
	}
	if !installed {
		e.skip("hooks", "no agent of this user has mayi's hook; 'mayi install HOST' adds it")
	}
}
