package letter

import (
	"strings"
	"testing"

	"github.com/mayi/mayi/config"
	"github.com/mayi/mayi/store"
)

func BenchmarkWrite(b *testing.B) {
	large := push()
	large.Content = strings.Repeat("\tif err := session.Close(ctx, request.Token); err != nil { return fmt.Errorf(\"closing: %w\", err) }\n", 10_000)
	for name, request := range map[string]store.Request{"command": push(), "megabyte": large} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				write(settings(config.English), store.MailRequest, request)
			}
		})
	}
}
