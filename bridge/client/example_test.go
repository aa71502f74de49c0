package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/mayi/mayi/bridge/client"
	"github.com/mayi/mayi/bridge/wire"
)

func ExampleClient_Ask() {
	daemon, err := client.New(client.Config{URL: os.Getenv("MAYI_URL"), Key: os.Getenv("MAYI_KEY")})
	if err != nil {
		log.Fatal(err)
	}
	defer daemon.Close()

	// Every failure is also a denial with a reason, so the error adds only its cause.
	approval, _ := daemon.Ask(context.Background(), wire.Request{
		Summary: "Deploy v2.3 to production", Kind: wire.KindCommand, Tool: "Bash", Command: "./deploy production",
	})
	if !approval.Allowed {
		fmt.Printf("not deploying (%s): %s\n", approval.Via, approval.Reason)
		return
	}
	fmt.Println("deploying; approved by", approval.DecidedBy)
}
