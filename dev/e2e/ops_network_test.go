package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"unrecall/internal/erasure"
)

// shutOff puts a relay in front of the server that a variable names. It passes traffic only while the result is true.
func (o ops) shutOff(variable string) (up *atomic.Bool) {
	o.t.Helper()
	listener, err := new(net.ListenConfig).Listen(o.t.Context(), "tcp", "127.0.0.1:0")
	must(o.t, err)
	o.t.Cleanup(func() { must(o.t, listener.Close()) })
	target := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(o.env[variable])
	o.env[variable] = strings.Replace(o.env[variable], target, listener.Addr().String(), 1)
	up = new(atomic.Bool)
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(whileUp{to, up}, from)
		_ = to.Close()
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := new(net.Dialer).DialContext(o.t.Context(), "tcp", target)
			if err != nil {
				_ = client.Close()
				continue
			}
			go relay(client, server)
			go relay(server, client)
		}
	}()
	return up
}

type whileUp struct {
	to io.Writer
	up *atomic.Bool
}

func (w whileUp) Write(p []byte) (int, error) {
	if !w.up.Load() {
		return 0, net.ErrClosed
	}
	return w.to.Write(p)
}

// guardTemporal puts Temporal behind a proxy that wants TLS, a client certificate and an API key, and sets the variables for all three.
func (o ops) guardTemporal(apiKey string) {
	o.t.Helper()
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: o.env["TEMPORAL_ADDRESS"]})
	transport := &http.Transport{Protocols: new(http.Protocols)}
	transport.Protocols.SetUnencryptedHTTP2(true)
	proxy.Transport, proxy.ErrorLog = transport, log.New(io.Discard, "", 0)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+apiKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	server.EnableHTTP2, server.Config.ErrorLog = true, proxy.ErrorLog
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	o.t.Cleanup(func() {
		o.killWorker()
		server.Close()
		transport.CloseIdleConnections()
	})

	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	must(o.t, err)
	write := func(kind string, der []byte) string {
		path := filepath.Join(o.t.TempDir(), "tls.pem")
		must(o.t, os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		return path
	}
	certificate := write("CERTIFICATE", server.Certificate().Raw)
	o.env["TEMPORAL_ADDRESS"], o.env["TEMPORAL_API_KEY"] = server.Listener.Addr().String(), apiKey
	o.env["TEMPORAL_TLS_SERVER_CA_CERT_PATH"], o.env["TEMPORAL_TLS_CLIENT_CERT_PATH"] = certificate, certificate
	o.env["TEMPORAL_TLS_CLIENT_KEY_PATH"] = write("PRIVATE KEY", key)
}

func TestTemporalIsReachedOverTLSWithAnAPIKey(t *testing.T) {
	t.Parallel()
	o := newOps(t, 3)
	o.guardTemporal("the-right-key")
	o.configure(opsConfig)
	o.serves("/readyz", http.StatusOK, "temporal: ok")
	o.erase(erasure.Erased, opsSubject...)
	o.holds(0, 3)
}

func TestAWorkerThatTemporalTurnsAwayIsNotReadyAndSaysWhy(t *testing.T) {
	t.Parallel()
	for _, wrong := range []struct{ variable, value, logged string }{
		{"TEMPORAL_API_KEY", "the-wrong-key", "Unauthorized"},
		{"TEMPORAL_TLS_SERVER_NAME", "another.invalid", "certificate"},
		{"TEMPORAL_NAMESPACE", "unregistered", "not found"},
	} {
		t.Run(wrong.variable, func(t *testing.T) {
			t.Parallel()
			o := newOps(t, 1)
			o.guardTemporal("the-right-key")
			o.env[wrong.variable] = wrong.value
			o.configure(opsConfig)
			o.logs(wrong.logged)
			o.serves("/readyz", http.StatusServiceUnavailable, "casefile: ok\ntemporal: unavailable")
			if strings.Contains(o.log.String(), o.env["TEMPORAL_API_KEY"]) {
				t.Error("the log holds the API key")
			}
		})
	}
}
