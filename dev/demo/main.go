// Command demo erases Acme Corp from the sample memory app with the real worker and starter.
// `make demo` starts the servers, builds both and runs it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	envFile := flag.String("env", ".dev/env", "the file with the servers' addresses; the demo's own files go beside it")
	bin := flag.String("bin", "bin", "the directory with worker and starter")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe would otherwise end the demo on the spot, with its worker still running.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	if err := run(ctx, *envFile, *bin); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted; `make demo` starts afresh")
		}
		fmt.Fprintln(os.Stderr, "\ndemo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, envFile, bin string) error {
	s := &stage{envFile: envFile, bin: bin}
	defer s.close()
	if err := s.open(ctx); err != nil {
		return err
	}
	return newStory(s).tell(ctx)
}
