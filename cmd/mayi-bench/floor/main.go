// Command floor is the least that a hook could be: it sends its input to an address, and waits for the answer.
package main

import (
	"io"
	"net"
	"os"
)

func main() {
	conn, err := net.Dial("tcp", os.Args[1])
	if err == nil {
		_, err = io.Copy(conn, os.Stdin)
	}
	status := make([]byte, len("HTTP/1.1 201"))
	if err == nil {
		_, err = io.ReadFull(conn, status)
	}
	if err != nil || string(status) != "HTTP/1.1 201" {
		os.Exit(1)
	}
}
