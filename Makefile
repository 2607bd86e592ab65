VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PREFIX ?= $(HOME)/.local
SERVERS := dev/servers/servers.sh
STAMP := -ldflags "-s -w -X main.version=$(VERSION)"
GOOS ?= $(shell go env GOOS)
GOARCH ?= $(shell go env GOARCH)
ARCHIVE = unrecall-$(VERSION)-$(GOOS)-$(GOARCH)

.PHONY: build up down clean quick test lint generate demo interop bench chaos dist install

build:
	go build $(STAMP) -o bin/ ./worker ./starter

up:
	@$(SERVERS) up

down:
	@$(SERVERS) down

clean:
	@$(SERVERS) wipe
	rm -rf bin dist

# The packages whose tests need a server. The others are quick.
SERVED := adapters/(chroma|files|mongodb|mysql|neo4j|postgres|redis|weaviate)|dev/(chaos|e2e|sampleapp)|starter|internal/(casefile|receipt/(audit|evidence)|setup/(doctor|survey)|web)

# The engine's tests start a temporary Postgres for the casefile. -short makes the property tests try fewer cases.
quick:
	@RAPID_SEED=1 GOGC=400 go test -vet=off -short -parallel 4 $$(go list ./... | grep -vxE 'unrecall/($(SERVED))')

# Three packages at a time, since the five servers need the cores too. `make lint` runs vet. Nothing comes from Go's
# test cache, which knows nothing of the servers' state. GOGC trades memory for time in the many short processes.
test: up
	@.ci/browser
	RAPID_SEED=1 GOGC=400 go test -vet=off -p 3 -parallel 4 -count 1 -timeout 20m ./...

lint:
	@.ci/lint

generate:
	@.ci/lint generate

demo: up build
	go run ./dev/demo

interop: up build
	go test -tags interop -count 1 -timeout 30m -run '^TestDeployed' ./dev/e2e
	dev/interop/run.sh
	dev/interop/reader.sh

# For some of the rows: make bench ROWS=tenants,members
bench: up build
	go run ./dev/bench $(if $(ROWS),-rows $(ROWS))

chaos:
	go run ./dev/chaos

# For another platform: make dist GOOS=darwin GOARCH=arm64
dist:
	rm -rf dist/$(ARCHIVE)
	CGO_ENABLED=0 go build -trimpath $(STAMP) -o dist/$(ARCHIVE)/bin/ ./worker ./starter
	cp -R README.md CHANGELOG.md LICENSE unrecall.example.yaml docs dist/$(ARCHIVE)/
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)
	rm -rf dist/$(ARCHIVE)

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 bin/worker bin/starter "$(DESTDIR)$(PREFIX)/bin"
