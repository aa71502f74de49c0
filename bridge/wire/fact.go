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

// AnyFolder begins a path of Request.Paths whose folder is not known. No rule for a real folder covers it.
const AnyFolder = "/(any folder)"
