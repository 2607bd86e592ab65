// Command cmd lets a model that has no endpoint be measured as the reader. It writes each request to DIR/<digest>.txt,
// and replies with DIR/<digest>.json. Where that is missing, it picks nothing, and says so. internal/reader/README.md has the method.
//
//	go run ./dev/reader/cmd 127.0.0.1:8099 DIR
package main

import (
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"unrecall/dev/reader"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: cmd ADDRESS DIR")
	}
	server := http.Server{Addr: os.Args[1], ReadHeaderTimeout: time.Minute, Handler: reader.Handler(func(r reader.Request) string {
		text := []byte(r.Instructions + "\n\n" + r.Prompt + "\n")
		path := filepath.Join(os.Args[2], fmt.Sprintf("%.6x", sha256.Sum256(text)))
		if answer, err := os.ReadFile(path + ".json"); err == nil {
			return string(answer)
		}
		log.Println("no answer yet:", path+".txt", os.WriteFile(path+".txt", text, 0o600))
		return r.Having()
	})}
	log.Fatal(server.ListenAndServe())
}
