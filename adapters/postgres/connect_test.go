package postgres_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http/httptest"
	"net/url"
	"testing"

	"unrecall/adapters"
	"unrecall/adapters/postgres"
)

func TestOpenRefusesBadOptions(t *testing.T) {
	_, err := postgres.Open(adapters.Options{URL: "postgres://app:Ilsa@127.0.0.1:port/app"})
	wantFault(t, err, adapters.Unsupported, "URL")
	_, err = postgres.Open(adapters.Options{URL: "postgres://127.0.0.1/app", Collections: []adapters.Collection{{Name: "a.b.c"}}})
	wantFault(t, err, adapters.Unsupported, "schema.table")
}

func TestLogin(t *testing.T) {
	d := newDatabase(t, memories)
	d.role()
	_, err := d.open(adapters.Options{User: d.schema, Password: "Ilsa"}).Examine(t.Context())
	wantFault(t, err, adapters.Denied, "login")
	_, err = d.open(adapters.Options{User: d.schema, Password: "secret"}).Catalog(t.Context())
	equal(t, err, nil)
}

func TestTLS(t *testing.T) {
	d := newDatabase(t, memories)
	donor := httptest.NewTLSServer(nil) // for its certificate, which is valid for 127.0.0.1
	defer donor.Close()
	trusting := &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
	trusting.RootCAs.AddCert(donor.Certificate())
	u, _ := url.Parse(d.url)
	u.Host = tlsFront(t, u.Host, &tls.Config{Certificates: donor.TLS.Certificates, MinVersion: tls.VersionTLS12})

	store := d.open(adapters.Options{URL: u.String(), TLS: trusting}, "memories")
	outcomes(t, remove(t, store, "memories", "1"), "done")
	d.want("SELECT id FROM memories", "2", "3")

	wantFault(t, scanError(t, d.open(adapters.Options{URL: u.String() + "&sslmode=verify-full"}, "memories"), "memories"), adapters.Denied, "certificate")
	// The server itself has no TLS, and the adapter must not settle for that.
	wantFault(t, scanError(t, d.open(adapters.Options{TLS: trusting}, "memories"), "memories"), adapters.Unreachable, "sslmode")
}

// tlsFront stands before a server and ends TLS for it, as a pooler does.
func tlsFront(t *testing.T, server string, config *tls.Config) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	serve := func(client net.Conn) {
		defer func() { _ = client.Close() }()
		back, err := new(net.Dialer).DialContext(t.Context(), "tcp", server)
		if err != nil {
			return
		}
		defer func() { _ = back.Close() }()
		_, _ = io.CopyN(io.Discard, client, 8) // SSLRequest
		_, _ = client.Write([]byte("S"))
		front := tls.Server(client, config)
		go func() { _, _ = io.Copy(front, back) }()
		_, _ = io.Copy(back, front)
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go serve(client)
		}
	}()
	return listener.Addr().String()
}
