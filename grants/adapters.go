package grants

import (
	"github.com/mayi/mayi/bridge/wire"
	"github.com/mayi/mayi/grants/internal/effects"
	"github.com/mayi/mayi/grants/internal/shell"
	"github.com/mayi/mayi/store"
)

// IsOwnTool reports whether a tool of that name is taken for a host's own, whose effects are known.
// An adapter marks the call as opaque if it is in fact an MCP server's.
func IsOwnTool(name string) bool { return effects.IsOwnTool(name) }

// IsHarmless reports whether a call to one of a host's own tools touches nothing outside the agent.
// The adapter must then mark its request read-only.
func IsHarmless(host, tool string, arguments []byte) bool {
	return effects.IsHarmless(host, tool, arguments)
}

// StartsElsewhere reports whether a subagent with these arguments may work where no hook sees its calls.
func StartsElsewhere(arguments []byte) bool { return effects.StartsElsewhere(arguments) }

// Places are the paths that a request may touch. An adapter looks along them for what the daemon cannot see: links and secret files.
type Places = effects.Places

// Sweep is a search or a wildcard among them.
type Sweep = effects.Sweep

// PlacesOf reads a request as the daemon will.
func PlacesOf(request wire.Request) Places {
	return effects.Read(store.Action(request), shell.New(request.Command)).Places
}

// IsSecretFile reports whether reading the file has the effect secret. It goes by the name alone, so ask about a link's
// target too. root is the project's folder, at which a relative path starts; it and home may be empty.
func IsSecretFile(path, root, home string) bool {
	return effects.IsSecretFile(path, store.Action{Root: root, Home: home})
}

// NamesCredentials reports whether a path runs through a name that is known to hold credentials, such as .ssh or .env.
func NamesCredentials(path string) bool { return effects.NamesCredentials(path) }

// NamesControl reports whether a path runs through a name whose change has the effect control, such as .husky.
func NamesControl(path string) bool { return effects.NamesControl(path) }
