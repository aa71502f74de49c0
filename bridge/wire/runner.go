package wire

import "time"

const (
	// ResumeFor is how long a runner keeps a session that rests, and so how long its report waits.
	ResumeFor = 7 * 24 * time.Hour
	// LongestSync is the longest that a sync is held. A runner that makes none for three times as long counts as away.
	LongestSync = 20 * time.Second
	// MaxParked is how many calls of one session can be parked at a time.
	MaxParked = 5
	// MaxRuns is how many sessions a runner may hold, and how many reports a key may have pending.
	MaxRuns = 2_000
)

// Sync is what a runner says of itself each time that it asks for orders.
type Sync struct {
	// Machine is the name by which a person knows the runner's computer.
	Machine  string    `json:"machine"`
	Projects []Project `json:"projects" items:"200"`
	// Runs are all the sessions that it holds. A session must be named here before its first request.
	Runs []Run `json:"runs" items:"2000"`
	// Taken are the IDs of the orders that it has on its own disk. Any other order is given again.
	Taken []string `json:"taken" items:"10000"`
}

// Project is a folder in which a person may start a task. The daemon learns only its name.
type Project struct {
	Name string `json:"name"`
	// Tier is the highest that a task may have. Empty means that of the runner's key.
	Tier string `json:"tier"`
}

// Run is a session as its runner sees it.
type Run struct {
	SessionID string `json:"session_id"`
	// State is queued, active, waiting, paused or failed.
	State SessionState `json:"state"`
	// Host is the agent's program, such as "Claude Code".
	Host      string `json:"host"`
	ProjectID string `json:"project_id"`
	// Goal is the start of the task.
	Goal string `json:"goal" max:"20000"`
}

// OrderKind is what a runner is to do.
type OrderKind string

// OrderMessage gives a session text: a person's words, or the outcome of a parked call. OrderTask starts
// a session under an ID that the daemon chose. OrderStop ends a session's agent and commands.
const (
	OrderMessage OrderKind = "message"
	OrderTask    OrderKind = "task"
	// OrderPatch asks for the patch of the request that has the order's ID. It is given until that is sent, and is never Taken.
	OrderPatch OrderKind = "patch"
	OrderStop  OrderKind = "stop"
)

// Order is work for a runner. It never names a program, a folder or a flag.
type Order struct {
	ID        string    `json:"id"`
	Kind      OrderKind `json:"kind"`
	SessionID string    `json:"session_id"`
	// Text is data for the model, and must not reach its host as an option or a command.
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	// Outcome marks a message that is about a request, such as how a parked call was decided, and is no instruction.
	Outcome bool `json:"outcome,omitempty"`
	// Project and Tier are set for a task. An empty Tier is the project's.
	Project string `json:"project,omitempty"`
	Tier    string `json:"tier,omitempty"`
}

// Attachment is a file that came with a mail. Name is the sender's word, and is not safe as a path.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Orders is the answer to a Sync, oldest first.
type Orders struct {
	Orders []Order `json:"orders"`
}

// Message is a person's words for a session.
type Message struct {
	Text string `json:"text"`
}
