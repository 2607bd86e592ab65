# The five servers, and a worker, for trying Unrecall on one machine. Not for production:
# the passwords are public, and Temporal is its development server.
#
#   export UNRECALL_KEY=$(openssl rand -base64 32)    # keep it: it opens the casefile
#   docker compose up --wait
#
# Temporal's UI is then at http://127.0.0.1:21004, and the worker's page at http://127.0.0.1:21005.
# `make up` uses the five servers from here where there is no conda, and expects these names and ports.

x-health: &health
  interval: 3s
  timeout: 10s
  retries: 60

services:
  postgres:
    image: pgvector/pgvector:0.8.1-pg18
    command: [postgres, -c, max_connections=400]
    shm_size: 256m
    environment:
      POSTGRES_USER: unrecall
      POSTGRES_PASSWORD: unrecall-dev
      POSTGRES_DB: app
    configs:
      - {source: databases, target: /docker-entrypoint-initdb.d/databases.sql}
    ports: ["127.0.0.1:21000:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *health
      # Over TCP, which stays shut while the databases are being made.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, unrecall, -d, casefile]

  redis:
    image: redis:8.8.0
    command: [redis-server, --save, "", --appendonly, "yes", --databases, "64"]
    ports: ["127.0.0.1:21001:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]

  neo4j:
    image: neo4j:5.26.30-community
    environment:
      NEO4J_AUTH: neo4j/unrecall-dev
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_bolt_telemetry_enabled: "false"
      NEO4J_server_http_enabled: "false"
    ports: ["127.0.0.1:21002:7687"]
    volumes: ["neo4j:/data"]
    healthcheck:
      <<: *health
      timeout: 30s
      test: [CMD, cypher-shell, -u, neo4j, -p, unrecall-dev, RETURN 1]

  temporal:
    image: temporalio/temporal:1.7.0
    command:
      - server
      - start-dev
      - --ip=0.0.0.0
      - --db-filename=/home/temporal/temporal.db
      - --log-level=error
      - --dynamic-config-value=history.transferProcessorMaxPollRPS=2000
      - --dynamic-config-value=system.enableActivityEagerExecution=true
      - --sqlite-pragma=journal_mode=WAL
      - --sqlite-pragma=synchronous=NORMAL
    ports: ["127.0.0.1:21003:7233", "127.0.0.1:21004:8233"]
    volumes: ["temporal:/home/temporal"]
    healthcheck:
      <<: *health
      test: [CMD, temporal, operator, namespace, describe, --namespace=default, "--address=127.0.0.1:7233"]

  weaviate:
    image: cr.weaviate.io/semitechnologies/weaviate:1.35.2
    command: [--host, 0.0.0.0, --port, "8080", --scheme, http]
    environment:
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      LOG_LEVEL: warning
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "true"
      DEFAULT_VECTORIZER_MODULE: none
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      CLUSTER_HOSTNAME: unrecall
    ports: ["127.0.0.1:21006:8080", "127.0.0.1:21007:50051"]
    volumes: ["weaviate:/var/lib/weaviate"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/v1/.well-known/ready"]

  worker:
    build: .
    restart: on-failure:3
    environment:
      # Not required here, so that the servers can start without it. The worker says so if it is missing.
      UNRECALL_KEY: ${UNRECALL_KEY:-}
      UNRECALL_OLD_KEYS: ${UNRECALL_OLD_KEYS:-}
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_UI_URL: http://127.0.0.1:21004
    configs:
      - {source: unrecall, target: /etc/unrecall/unrecall.yaml}
    ports: ["127.0.0.1:21005:8090"]
    # Longer than the worker takes to finish what it is doing.
    stop_grace_period: 20s
    healthcheck:
      <<: *health
      test: [CMD, /usr/local/bin/worker, ready]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      neo4j: {condition: service_healthy}
      temporal: {condition: service_healthy}
      weaviate: {condition: service_healthy}

configs:
  databases:
    content: |
      CREATE EXTENSION vector;
      CREATE DATABASE casefile;

  # The collections are optional, so that it works on the empty servers. To use a config of your own,
  # put `file: ./unrecall.yaml` in place of `content`, with these addresses in it.
  unrecall:
    content: |
      casefile: {url: "postgres://unrecall:unrecall-dev@postgres:5432/casefile"}
      http:
        listen: "0.0.0.0:8090"
        public_url: "http://127.0.0.1:21005"
        tokens:
          - {name: developer, token: unrecall-dev-token-for-this-machine, roles: [requester, reviewer]}
      destinations:
        app:
          kind: postgres
          url: "postgres://unrecall:unrecall-dev@postgres:5432/app"
          collections:
            - {name: public.memories, layer: content, owner: [customer_id], optional: true}
        vectors:
          kind: weaviate
          url: "http://weaviate:8080"
          grpc: "weaviate:50051"
          collections:
            - name: Memory
              layer: embedding
              optional: true
              owner: [customerId]
              source: {field: memoryId, of: app/public.memories}
              vector: {of: content}
        graph:
          kind: neo4j
          url: "bolt://neo4j:7687"
          user: neo4j
          password: unrecall-dev
        cache:
          kind: redis
          url: "redis://redis:6379"
          collections:
            - {name: "recall:*", layer: cache}

volumes:
  postgres:
  redis:
  neo4j:
  temporal:
  weaviate:
