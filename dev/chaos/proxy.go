package main

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"time"
)

// cut is how to know a commit in a server's protocol: a request with commit, in or after one with change.
type cut struct{ server, what, change, commit string }

func (c cut) String() string { return "reply lost after " + c.what + " committed: " + c.server }

const (
	boltCommit = "\x00\x02\xb0\x12"
	// mongoDelete is "limit: 1}], maxTimeMS" in BSON, which only the delete of a document has.
	mongoDelete = "limit\x00\x01\x00\x00\x00\x00\x00\x10maxTimeMS"
)

// cuts begins with a delete in each store.
var cuts = []cut{
	{"postgres", "a delete", "DELETE FROM", "COMMIT"},
	{"weaviate", "a delete", "DELETE /v1/batch/objects", "DELETE /v1/batch/objects"},
	{"neo4j", "a delete", "DELETE ", boltCommit},
	{"redis", "a delete", "\r\nunlink\r\n", "\r\nexec\r\n"},
	{"mongodb", "a delete", mongoDelete, mongoDelete},
	{"mysql", "a delete", "DELETE t ", "\x03COMMIT"},
	{"postgres", "a rewrite", " t SET ", "COMMIT"},
	{"weaviate", "a rewrite", "PATCH /v1/objects", "PATCH /v1/objects"},
	{"neo4j", "a rewrite", "SET x += ", boltCommit},
	{"redis", "a rewrite", "\r\nhset\r\n", "\r\nexec\r\n"},
	{"mongodb", "a rewrite", "$setField", "$setField"},
	{"mysql", "a rewrite", " t SET ", "\x03COMMIT"},
	{"casefile", "an audit entry", "unrecall audit log\n", "commit"},
}

// proxy stands between the workers and one server.
type proxy struct {
	listener net.Listener
	target   string

	mu      sync.Mutex
	links   map[*link]bool
	blocked int
	delay   time.Duration
	armed   []*trap
}

// trap is a cut that waits for its commit.
type trap struct {
	cut
	sprung func()
}

// link is one connection. The proxy's mutex guards it.
type link struct {
	client, server net.Conn
	// changing holds the cuts whose change has passed, and doomed the one whose commit has too.
	changing []cut
	doomed   *trap
}

func newProxy(target string) (*proxy, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &proxy{listener: listener, target: target, links: map[*link]bool{}}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client)
		}
	}()
	return p, nil
}

func (p *proxy) address() string { return p.listener.Addr().String() }

func (p *proxy) close() {
	_ = p.listener.Close()
	p.block()
}

// arm drops the reply to the next such commit, and the connection with it.
func (p *proxy) arm(c cut, sprung func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.armed = append(p.armed, &trap{c, sprung})
}

// block drops every connection, and each new one until lift is called.
func (p *proxy) block() (lift func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.blocked++
	for l := range p.links {
		l.close()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.blocked--
	}
}

// slow holds back all that passes, until lift is called.
func (p *proxy) slow(by time.Duration) (lift func()) {
	add := func(d time.Duration) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.delay += d
	}
	add(by)
	return func() { add(-by) }
}

func (l *link) close() {
	_ = l.client.Close()
	_ = l.server.Close()
}

func (p *proxy) serve(client net.Conn) {
	server, err := net.Dial("tcp", p.target)
	if err != nil {
		_ = client.Close()
		return
	}
	l := &link{client: client, server: server}
	p.mu.Lock()
	if p.links[l] = true; p.blocked > 0 {
		l.close()
	}
	p.mu.Unlock()

	go p.relay(l, client, server, p.request)
	p.relay(l, server, client, p.reply)
	p.mu.Lock()
	delete(p.links, l)
	p.mu.Unlock()
}

func (p *proxy) relay(l *link, from, to net.Conn, pass func(*link, []byte) bool) {
	defer l.close()
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		p.mu.Lock()
		ok, delay := pass(l, buffer[:n]), p.delay
		p.mu.Unlock()
		if time.Sleep(delay); !ok {
			return
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// request looks at one read at a time. A word split between two is missed, and the trap then waits for the next commit.
func (p *proxy) request(l *link, data []byte) bool {
	for _, t := range p.armed {
		if bytes.Contains(data, []byte(t.change)) {
			l.changing = append(l.changing, t.cut)
		}
	}
	if len(l.changing) == 0 || !bytes.Contains(data, []byte(l.changing[0].commit)) {
		return true
	}
	if at := slices.IndexFunc(p.armed, func(t *trap) bool { return t.cut == l.changing[0] }); at >= 0 {
		l.doomed = p.armed[at]
		p.armed = slices.Delete(p.armed, at, at+1)
	}
	l.changing = nil
	return true
}

// reply waits for the server's answer before cutting, which is how the commit is known to have happened.
func (p *proxy) reply(l *link, _ []byte) bool {
	if l.doomed != nil {
		l.doomed.sprung()
	}
	return l.doomed == nil
}
