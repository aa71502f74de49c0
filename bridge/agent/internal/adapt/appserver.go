package adapt

// These name, for rules and "always", the requests of Codex's app-server that belong to no tool.
const (
	NetworkTool     = "network_access"
	PermissionsTool = "request_permissions"
)
