// Command cmd serves the local embedder on a free port of the loopback interface, and prints its URL.
package main

import (
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"unrecall/dev/embedder"
)

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("http://%s/v1\n", listener.Addr())
	server := http.Server{Handler: embedder.Handler(), ReadHeaderTimeout: time.Minute}
	log.Fatal(server.Serve(listener))
}
