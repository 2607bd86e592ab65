VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
SERVERS := dev/servers/servers.sh

.PHONY: build up down clean test

build:
	go build -o bin/ ./worker ./starter

up:
	@$(SERVERS) up

down:
	@$(SERVERS) down

clean:
	@$(SERVERS) wipe
	rm -rf bin dist

test: up
	go test ./...
