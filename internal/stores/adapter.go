package stores

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"slices"

	"unrecall/adapters"
	"unrecall/internal/config"
)

// Adapter builds one destination's adapter, which the caller closes. It makes no connection.
func Adapter(d *config.Destination) (adapters.Store, error) {
	store, err := open(d)
	if err != nil {
		return nil, fmt.Errorf("destination %s: %w", d.Name, err)
	}
	return store, nil
}

func open(d *config.Destination) (adapters.Store, error) {
	secure, err := tlsConfig(d.TLS)
	if err != nil {
		return nil, err
	}
	opts := adapters.Options{
		URL: d.URL, GRPC: d.GRPC, User: d.User, Password: d.Password, Token: d.Token, Database: d.Database,
		Check: d.Check, Settings: d.Settings, TLS: secure, Timeout: d.Timeout, Exclude: d.Exclude,
	}
	for _, c := range d.Collections {
		opts.Collections = append(opts.Collections, collection(c))
	}
	if open := d.Driver().Open; open != nil {
		return open(opts)
	}
	return nil, fmt.Errorf("there is no adapter for %q", d.Kind)
}

func collection(c *config.Collection) adapters.Collection {
	listed := adapters.Collection{Name: c.Name, Edges: c.Layer == config.Edge, Key: c.Key, Optional: c.Optional}
	// Give the store the owner fields only if none has a pattern. A store filters by whole values,
	// so it would miss records in which the customer's id is only a part of the field.
	if !slices.ContainsFunc(c.Owner, func(s config.Selector) bool { return s.Pattern != nil }) {
		for _, owner := range c.Owner {
			listed.Owner = append(listed.Owner, owner.Path)
		}
	}
	for _, vector := range c.Vectors {
		if vector.Name != "" {
			listed.Vectors = append(listed.Vectors, vector.Name)
		}
	}
	return listed
}

func tlsConfig(files *config.TLS) (*tls.Config, error) {
	if files == nil {
		return nil, nil
	}
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if files.CA != "" {
		pem, err := os.ReadFile(files.CA)
		if err != nil {
			return nil, fmt.Errorf("tls.ca: %w", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("tls.ca: %s holds no certificate; give a PEM file", files.CA)
		}
	}
	if files.Cert != "" {
		pair, err := tls.LoadX509KeyPair(files.Cert, files.Key)
		if err != nil {
			return nil, fmt.Errorf("tls.cert and tls.key: %w", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}
