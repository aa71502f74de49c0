package wire

// Phrase is one of mayi's own sentences, as a code with arguments, so that it can be worded in any language.
type Phrase struct {
	Code  string   `json:"code" jsonschema:"Names a message of the daemon's catalogue, in its section summary or fact."`
	Text  string   `json:"text,omitempty" max:"20000" jsonschema:"Words that are not mayi's, such as a path or an address."`
	Count int      `json:"count,omitempty"`
	Total int      `json:"total,omitempty"`
	Bytes int64    `json:"bytes,omitempty"`
	Items []Phrase `json:"items,omitempty" items:"100" jsonschema:"Each is worded, and they are joined by commas."`
}

// Fact is one thing that mayi saw for itself on the agent's machine. Its Phrase labels it.
type Fact struct {
	Phrase
	Label   string `json:"label,omitempty" max:"20000" jsonschema:"The phrase in words. The daemon sets it in its answers."`
	Body    string `json:"body,omitempty" max:"100000" jsonschema:"Lines that are shown as they are: commits, files, a script's text."`
	Warning bool   `json:"warning,omitempty" jsonschema:"The person must not miss it. It is shown first, and stands out."`
}

// AddedEffects are effects of one part of a command that its words do not show.
type AddedEffects struct {
	At      int      `json:"at" jsonschema:"The byte of the command at which the part starts."`
	Effects []string `json:"effects" items:"20"`
	IfAsked bool     `json:"if_asked,omitempty" jsonschema:"They count only if no rule settles the call. A grant that lacks them then does not cover it."`
}

// CommitRange is the commits that can be reached from Tips or Draft, and not from Bases.
type CommitRange struct {
	Dir   string   `json:"dir" max:"4096" jsonschema:"The repository's work tree."`
	Tips  []string `json:"tips,omitempty" items:"100"`
	Bases []string `json:"bases,omitempty" items:"100"`
	Draft string   `json:"draft,omitempty" jsonschema:"Stands for changes that were not yet committed."`
}

// MaxPatch bounds the text of a Patch, in bytes.
const MaxPatch = 512 << 10

// Patch is what the commits of a request change. It leaves the agent's machine only when a person asks for it.
type Patch struct {
	Text string `json:"text" max:"524288"`
	// LeftOut names the secret files that the commits change.
	LeftOut []string `json:"left_out,omitempty" max:"4096" items:"100"`
	Cut     bool     `json:"cut,omitempty" jsonschema:"The text is only the start."`
	Stale   bool     `json:"stale,omitempty" jsonschema:"Some or all of what was shown can no longer be had."`
}

// AnyFolder begins a path of Request.Paths whose folder is not known. No rule for a real folder covers it.
const AnyFolder = "/(any folder)"
