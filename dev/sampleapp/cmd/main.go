// Command cmd runs the sample memory app on the servers that `make up` started.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"unrecall/dev/sampleapp"
)

const usage = `usage: go run ./dev/sampleapp/cmd [flags] COMMAND

  reset               throw away the app's data and seed it again
  drop                remove the app's data
  serve               serve the app and its simple local embedder, on loopback
  config              print the app's unrecall.yaml
  ingest USER TEXT    store a memory
  recall USER QUERY   print what the app recalls

`

var errUsage = errors.New("no such command")

func main() {
	flag.Usage = func() {
		fmt.Fprint(os.Stderr, usage)
		flag.PrintDefaults()
	}
	if err := run(); errors.Is(err, errUsage) {
		flag.Usage()
		os.Exit(2)
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "sampleapp:", err)
		os.Exit(1)
	}
}

func run() error {
	var opts sampleapp.Options
	var config sampleapp.ConfigOptions
	var chat sampleapp.Model
	envFile := flag.String("env", ".dev/env", "the file with the servers' addresses")
	port := flag.Int("port", 8091, "the port to serve on")
	flag.StringVar(&opts.Namespace, "namespace", "demo", "keeps this app's data apart from others'")
	flag.IntVar(&opts.RedisDB, "redis-db", 0, "the Redis database's number")
	flag.StringVar(&chat.URL, "chat-url", "", "an OpenAI-compatible API that writes the answers")
	flag.StringVar(&chat.Name, "chat-model", "", "the model to ask there")
	flag.StringVar(&config.TaskQueue, "task-queue", "", "the task queue in the config")
	flag.BoolVar(&config.ExcludeOthers, "exclude-others", false, "have the config exclude other apps' data on the same servers")
	flag.Parse()
	if chat.URL != "" {
		opts.Chat = &chat
	}
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(*port))
	config.URL = "http://" + address

	var err error
	if opts.Env, err = sampleapp.ReadEnv(*envFile); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	app, err := sampleapp.Open(ctx, opts)
	if err != nil {
		return err
	}
	defer func() { _ = app.Close() }()

	is := func(command string, args int) bool { return flag.Arg(0) == command && flag.NArg() == 1+args }
	switch {
	case is("reset", 0):
		return app.Reset(ctx)
	case is("drop", 0):
		return app.Drop(ctx)
	case is("serve", 0):
		return serve(ctx, address, app.Handler())
	case is("config", 0):
		_, err := fmt.Print(app.Config(config))
		return err
	case is("ingest", 2):
		_, err := app.Ingest(ctx, flag.Arg(1), flag.Arg(2))
		return err
	case is("recall", 2):
		hits, err := app.Recall(ctx, flag.Arg(1), flag.Arg(2))
		if err == nil && len(hits) == 0 {
			fmt.Println("(nothing)")
		}
		for _, hit := range hits {
			fmt.Printf("%-8s %s\n", hit.From, hit.Text)
		}
		return err
	}
	return errUsage
}

func serve(ctx context.Context, address string, handler http.Handler) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another with -port", err)
	}
	fmt.Printf("The sample app is at http://%s\n", listener.Addr())
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
