// Package survival puts the real binary through crashes, outages and overload.
// docs/failures.md says what each must come to.
package survival

import (
	"flag"
	"os"
	"testing"

	"github.com/mayi/mayi/cmd/internal/rig"
)

var seed = flag.Uint64("seed", 1, "seeds the random choices of the kill and linearizability tests")

func TestMain(m *testing.M) {
	// The parallel tests mostly wait for deadlines, so more of them fit than there are cores.
	// Those that load the machine are serial. -parallel still overrides this.
	if err := flag.Set("test.parallel", "64"); err != nil {
		panic(err)
	}
	os.Exit(rig.Main(m.Run))
}
