package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"unrecall/internal/cases"
)

// askReady calls /readyz on the worker at the listen address. It is the health check for a
// container image that has no curl.
func askReady(ctx context.Context, listen string, out io.Writer) error {
	if listen == "" {
		return cases.Invalid(errors.New("the config has no http.listen, so the worker cannot be asked; set it"))
	}
	if host, port, _ := net.SplitHostPort(listen); host == "" || net.ParseIP(host).IsUnspecified() {
		listen = net.JoinHostPort("127.0.0.1", port)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+listen+"/readyz", nil)
	if err != nil {
		return err
	}
	// Use a new Transport, because the default one would go through $HTTP_PROXY.
	client := http.Client{Transport: &http.Transport{}, Timeout: 3 * probeTimeout}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("no worker answers at %s: %w", listen, err)
	}
	defer func() { _ = response.Body.Close() }()
	if _, err := io.Copy(out, response.Body); err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return errors.New("not ready")
	}
	return nil
}
