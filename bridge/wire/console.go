package wire

// ConsoleLink signs a browser in to the console, once, as the admin who asked for it.
type ConsoleLink struct {
	URL              string `json:"url"`
	ExpiresInSeconds int    `json:"expires_in_seconds"`
}
