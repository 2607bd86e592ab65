package config

import (
	"slices"
	"strings"

	"unrecall/adapters"
	"unrecall/adapters/all"
	"unrecall/adapters/manual"
)

var (
	commonKeys = []string{"kind", "url", "timeout", "concurrency", "rate"}
	storeKeys  = []string{"preset", "names", "collections", "exclude", "ghost", "data_dir"}
	// sharedKeys are the store-specific config keys that have a field in Destination. Any other
	// goes into Destination.Settings.
	sharedKeys = []string{"grpc", "user", "password", "token", "database", "tls", "contacts_via", "check", "by"}
)

func readDestinations(v value, cfg *Config) {
	entries := v.mapping()
	if len(entries.keys) == 0 {
		v.fail("list at least one store to erase from; `starter init` writes them for you")
	}
	// A preset may use names from another destination's preset, so open all presets first.
	settings, uses := map[*Destination]mapping{}, map[*Destination][]*presetUse{}
	for _, name := range entries.keys {
		entry := entries.get(name)
		if !plainWord.MatchString(name) {
			entry.path = v.path
			entry.fail("a destination's name is up to 64 letters, digits, - and _")
			continue
		}
		kind := entry.mapping().get("kind").oneOf("", all.Kinds()...)
		if kind == "" {
			cfg.Destinations = append(cfg.Destinations, &Destination{Name: name})
			continue
		}
		driver, keys := all.Driver(kind), storeKeys
		if driver.Shape == adapters.Service {
			keys = nil
		}
		if kind == manual.Driver.Kind {
			cfg.Destinations = append(cfg.Destinations, readManual(name, entry.mapping("kind", "instructions")))
			continue
		}
		m := entry.mapping(slices.Concat(commonKeys, keys, driver.Keys)...)
		d := readDestination(name, driver, m)
		cfg.Destinations = append(cfg.Destinations, d)
		settings[d], uses[d] = m, openPresets(m, d)
	}
	for _, d := range cfg.Destinations {
		if d.Kind != "" && !d.Service() {
			readCollections(settings[d], uses[d], d)
		}
	}
	if len(v.r.problems) == 0 {
		resolveLinks(v.r.links, cfg)
	}
}

func readDestination(name string, driver adapters.Driver, m mapping) *Destination {
	d := &Destination{
		Name: name, Kind: driver.Kind, GhostLine: m.get("ghost").line, Lines: map[string]int{},
		GRPC: m.get("grpc").expand(true), User: m.get("user").text(), Password: m.get("password").text(),
		Token: m.get("token").text(), Database: m.get("database").text(), TLS: readTLS(m.get("tls")),
		Timeout:     m.get("timeout").duration(adapters.DefaultTimeout),
		Concurrency: m.get("concurrency").count(4, 1), Rate: m.get("rate").rate(),
		Exclude: m.get("exclude").texts(), ContactsVia: m.get("contacts_via").texts(), Ghost: m.get("ghost").text(),
		DataDir: m.get("data_dir").text(),
	}
	if d.GRPC != "" && !isAddress(d.GRPC) {
		m.get("grpc").fail("expected host:port, such as localhost:50051")
	}
	if url := m.get("url"); driver.Schemes != nil {
		d.URL = url.url(driver.Schemes...)
	} else {
		d.URL = url.required()
	}
	if _, err := database(driver, d.URL); err != nil {
		m.get("url").fail("%v", err)
	}
	for _, key := range driver.Keys {
		if !slices.Contains(sharedKeys, key) {
			if d.Settings == nil {
				d.Settings = map[string]string{}
			}
			d.Settings[key] = m.get(key).text()
		}
	}
	if d.Service() {
		d.By = m.get("by").oneOf("id", "id", "email")
		if d.Unverified = !m.get("check").set(); !d.Unverified {
			d.Check = m.get("check").url("http", "https")
		}
		d.Collections = []*Collection{{
			Destination: name, Name: HTTPCollection, Layer: Content, OwnerOnly: true, Owner: []Selector{{Path: "id"}},
		}}
	}
	return d
}

// maxInstructions limits a manual step's instructions, which appear on pages and in webhook calls.
const maxInstructions = 4000

func readManual(name string, m mapping) *Destination {
	instructions := strings.TrimSpace(m.get("instructions").text())
	if instructions == "" || len(instructions) > maxInstructions {
		m.get("instructions").fail("say what a person must do, in at most %d bytes", maxInstructions)
	}
	return &Destination{
		Name: name, Kind: manual.Driver.Kind, Unverified: true, Concurrency: 1, Settings: map[string]string{"instructions": instructions},
		Collections: []*Collection{{Destination: name, Name: HTTPCollection, Layer: Content, Shared: true}},
	}
}

// Manual reports whether the destination is a step that a person carries out.
func (d *Destination) Manual() bool { return d.Kind == manual.Driver.Kind }

// Instructions returns what a person must do for a manual step.
func (d *Destination) Instructions() string { return d.Settings["instructions"] }

func readTLS(v value) *TLS {
	if !v.set() {
		return nil
	}
	m := v.mapping("ca", "cert", "key")
	t := &TLS{CA: m.get("ca").text(), Cert: m.get("cert").text(), Key: m.get("key").text()}
	if (t.Cert == "") != (t.Key == "") {
		v.fail("a client certificate needs both cert and key")
	}
	return t
}

// database validates a URL, and returns the database that it names. The result is "" for a kind of
// store whose driver cannot tell.
func database(driver adapters.Driver, url string) (string, error) {
	if driver.Database == nil || url == "" {
		return "", nil
	}
	return driver.Database(url)
}
