package config

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"unrecall/adapters/postgres"
	"unrecall/internal/text/lang"
)

const minSecret = 32

func readConfig(root value) *Config {
	m := root.mapping("casefile", "task_queue", "limits", "http", "embedder", "reader", "languages", "directory",
		"destinations", "retained", "webhook", "drill", "evidence", "controller", "policies")
	limits := m.get("limits").mapping("approve_above", "attention_after", "keep_digests")
	own := m.get("casefile").mapping("url", "data_dir")
	casefile := own.get("url")
	cfg := &Config{
		Casefile:  Casefile{URL: casefile.required(), DataDir: own.get("data_dir").text()},
		TaskQueue: cmp.Or(m.get("task_queue").text(), "erasure"),
		Limits: Limits{
			ApproveAbove:   limits.get("approve_above").count(10_000, 0),
			AttentionAfter: limits.get("attention_after").duration(time.Minute),
			KeepDigests:    limits.get("keep_digests").duration(1095 * day),
		},
		HTTP:      readHTTP(m.get("http")),
		Embedder:  readEmbedder(m.get("embedder")),
		Reader:    readReader(m.get("reader")),
		Languages: readLanguages(m.get("languages")),
		Retained:  readRetained(m.get("retained")),
		Webhook:   readWebhook(m.get("webhook")),
		Drill:     readDrill(m.get("drill")),
		Evidence:  Evidence{PublicKeys: m.get("evidence").mapping("public_keys").get("public_keys").texts()},
	}
	if v := m.get("controller"); v.set() {
		controller := v.mapping("name", "contact")
		cfg.Controller = Controller{Name: controller.get("name").required(), Contact: controller.get("contact").required()}
	}
	readDestinations(m.get("destinations"), cfg)
	cfg.Directory = readDirectory(m.get("directory"), cfg)
	cfg.Policies = readPolicies(m.get("policies"), cfg)
	checkCasefile(casefile, cfg)
	return cfg
}

func checkCasefile(v value, cfg *Config) {
	own, err := database(postgres.Driver, cfg.Casefile.URL)
	if err != nil {
		v.fail("%v", err)
	}
	for _, d := range cfg.Destinations {
		if other, _ := database(d.Driver(), d.URL); own != "" && own == other {
			v.fail("is also the database of the destination %s; give Unrecall a database of its own, "+
				"so that restoring your data cannot undo its records", d.Name)
		}
	}
}

func readHTTP(v value) HTTP {
	m := v.mapping("listen", "public_url", "tokens", "proxy")
	h := HTTP{Listen: m.get("listen").text(), Proxy: readProxy(m.get("proxy"))}
	if h.Listen != "" {
		h.PublicURL = "http://" + h.Listen
		if !isAddress(h.Listen) {
			m.get("listen").fail("expected host:port, such as 127.0.0.1:8090")
		}
	}
	if public := m.get("public_url"); public.set() {
		h.PublicURL = strings.TrimRight(public.url("http", "https"), "/")
	}
	for _, item := range m.get("tokens").list() {
		t := item.mapping("name", "token", "roles")
		token := Token{Name: t.get("name").required(), Token: t.get("token").secret(), Roles: t.get("roles").roles()}
		if slices.ContainsFunc(h.Tokens, func(other Token) bool {
			return other.Name == token.Name || other.Token == token.Token && token.Token != ""
		}) {
			item.fail("two tokens have the same name or secret; give each its own")
		}
		h.Tokens = append(h.Tokens, token)
	}
	return h
}

func readProxy(v value) *Proxy {
	if !v.set() {
		return nil
	}
	m := v.mapping("header", "from", "roles")
	p := &Proxy{Header: m.get("header").required(), Roles: m.get("roles").roles()}
	for _, from := range m.get("from").texts() {
		if addr, err := netip.ParseAddr(from); err == nil {
			from = netip.PrefixFrom(addr, addr.BitLen()).String()
		}
		if prefix, err := netip.ParsePrefix(from); err != nil || prefix.Bits() == 0 {
			m.get("from").fail("expected the proxy's own addresses, such as 10.0.0.5 or 10.0.0.0/24")
		}
		p.From = append(p.From, from)
	}
	if len(p.From) == 0 {
		m.get("from").fail("is required: without the proxy's addresses, anyone could send the header")
	}
	return p
}

func readEmbedder(v value) *Embedder {
	if !v.set() {
		return nil
	}
	m := v.mapping("url", "model", "token", "dimensions")
	return &Embedder{
		URL: m.get("url").url("http", "https"), Model: m.get("model").required(),
		Token: m.get("token").text(), Dimensions: m.get("dimensions").count(0, 1),
	}
}

func readReader(v value) *Reader {
	if !v.set() {
		return nil
	}
	m := v.mapping("url", "model", "token", "timeout")
	return &Reader{
		URL: m.get("url").url("http", "https"), Model: m.get("model").required(),
		Token: m.get("token").expand(true), Timeout: m.get("timeout").duration(2 * time.Minute),
	}
}

func readLanguages(v value) *lang.Set {
	var added []*lang.Language
	for _, item := range v.list() {
		if len(added) == lang.MaxAdded {
			v.fail("has over %d files, which is the limit", lang.MaxAdded)
			break
		}
		if l, err := lang.Load(item.required()); err != nil {
			item.fail("%v", err)
		} else {
			added = append(added, l)
		}
	}
	if len(added) == 0 {
		return nil
	}
	return lang.BuiltIn().With(added...)
}

func readDirectory(v value, cfg *Config) *Directory {
	if !v.set() {
		return nil
	}
	m := v.mapping("destination", "query")
	dir := &Directory{Destination: m.get("destination").required(), Query: m.get("query").required()}
	switch d := cfg.Destination(dir.Destination); {
	case dir.Destination == "" || len(cfg.Destinations) == 0:
	case d == nil:
		var names []string
		for _, d := range cfg.Destinations {
			names = append(names, d.Name)
		}
		m.get("destination").fail("no such destination; %s", suggest(dir.Destination, names))
	case !d.Driver().Shape.Primary() && d.Kind != "":
		m.get("destination").fail("%s is a %s destination; the directory is a query on a SQL database or on mongodb", d.Name, d.Kind)
	}
	return dir
}

func readRetained(v value) []Retained {
	var all []Retained
	for _, item := range v.list() {
		m := item.mapping("name", "kind", "note", "expires_after")
		all = append(all, Retained{
			Name: m.get("name").required(), Kind: m.get("kind").text(), Note: m.get("note").text(),
			ExpiresAfter: m.get("expires_after").duration(0),
		})
	}
	return all
}

func readWebhook(v value) *Webhook {
	if !v.set() {
		return nil
	}
	m := v.mapping("url", "secret")
	return &Webhook{URL: m.get("url").url("http", "https"), Secret: m.get("secret").text()}
}

func readDrill(v value) *Drill {
	if !v.set() {
		return nil
	}
	m := v.mapping("ingest", "retrieve", "chat", "delete", "forget", "wait")
	for _, needed := range []string{"ingest", "retrieve"} {
		if !m.get(needed).set() {
			m.get(needed).fail("is required")
		}
	}
	return &Drill{
		Ingest: readCall(m.get("ingest")), Retrieve: readCall(m.get("retrieve")),
		Chat: readCall(m.get("chat")), Delete: readCall(m.get("delete")), Forget: readCall(m.get("forget")),
		Wait: m.get("wait").duration(time.Minute),
	}
}

func readCall(v value) *Call {
	if !v.set() {
		return nil
	}
	m := v.mapping("method", "url", "headers", "body")
	call := &Call{URL: m.get("url").url("http", "https"), Body: m.get("body").text(), Headers: map[string]string{}}
	method := "GET"
	if call.Body != "" {
		method = "POST"
	}
	call.Method = m.get("method").oneOf(method, "GET", "POST", "PUT", "PATCH", "DELETE")
	for name, header := range m.get("headers").mapping().entries {
		call.Headers[name] = header.text()
	}
	return call
}

func (v value) url(schemes ...string) string {
	before := len(v.r.problems)
	text := v.required()
	u, err := url.Parse(text)
	if len(v.r.problems) == before && (err != nil || !slices.Contains(schemes, u.Scheme) || u.Host == "" && u.Scheme != "unix") {
		v.fail("expected a URL that starts with %s://, with any special characters in its password percent-encoded",
			strings.Join(schemes, ":// or "))
	}
	return text
}

func (v value) secret() string {
	text := v.required()
	if text != "" && len(text) < minSecret {
		v.fail("is under %d characters; make one with `openssl rand -hex 32`", minSecret)
	}
	return text
}

func (v value) roles() []string {
	var roles []string
	for _, item := range v.list() {
		roles = append(roles, item.oneOf("", "requester", "reviewer"))
	}
	if len(roles) == 0 {
		v.fail("is required: requester, reviewer or both")
	}
	return roles
}

func isAddress(text string) bool {
	_, port, err := net.SplitHostPort(text)
	_, notNumber := strconv.ParseUint(port, 10, 16)
	return err == nil && notNumber == nil
}
