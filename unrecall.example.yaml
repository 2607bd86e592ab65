# An example. `starter init` drafts one from your own stores, and docs/config.md has every key.
# ${NAME} is read from the environment.

# Unrecall's own Postgres database, apart from the stores that it erases from.
casefile: {url: "${CASEFILE_URL}"}

# The model that your app embeds with. Redacting a record makes its vector again.
embedder: {url: "${EMBEDDER_URL}", model: all-minilm}

# Your customers. They give the subject's other names, and show who else a record is about.
directory:
  destination: app
  query: SELECT id, kind, name, aliases, emails, phones, parent_id FROM customers

destinations:
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    # preset: mem0  # a framework's tables need no listing; see docs/frameworks.md
    collections:
      - {name: memories, owner: customer_id}
      - {name: messages, owner: meta.user_id, conversation: thread_id}
      - {name: customers, owner: [id, parent_id]}
    exclude: [schema_migrations] # holds no user content

  vectors:
    kind: weaviate
    url: ${WEAVIATE_URL}
    grpc: ${WEAVIATE_GRPC} # may be empty; scans are then slower
    collections:
      - name: Memory
        owner: customerId
        source: {field: memoryId, of: app/memories}
        vector: {of: content}

  graph: # with no collections, every node and relationship is searched
    kind: neo4j
    url: ${NEO4J_URL}
    user: ${NEO4J_USER}
    password: ${NEO4J_PASSWORD}
    contacts_via: [WORKS_AT]

  cache:
    kind: redis
    url: ${REDIS_URL}
    collections:
      - name: "recall:*"
        layer: cache
        owner: {field: $key, pattern: "^recall:([^:]+):"}
      - {name: "answers:*", layer: cache, flush: true} # answers paraphrase, so all of them go

# Copies that Unrecall does not reach. Each is named on every receipt.
retained:
  - {name: nightly backups, kind: backup, expires_after: 35d, note: encrypted; rechecked after a restore}

# The review page and the API.
# http:
#   listen: 127.0.0.1:8090
#   tokens:
#     - {name: app, token: "${APP_TOKEN}", roles: requester}
#     - {name: privacy-team, token: "${REVIEWER_TOKEN}", roles: reviewer}
