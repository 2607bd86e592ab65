# An example. `starter init` drafts one from your own stores, and docs/config.md has every key.
# ${NAME} is read from the environment.

# Unrecall's own Postgres database, apart from the stores that it erases from.
casefile: {url: "${CASEFILE_URL}"}

# The model that your app embeds with. Redacting a record makes its vector again.
embedder: {url: "${EMBEDDER_URL}", model: all-minilm}

# Optional: a language model that picks the clauses to redact. Customers' text is sent to it.
# reader: {url: "${READER_URL}", model: any, token: "${READER_TOKEN}"}

# Optional: a list of your customers. They give the subject's other names, and show who else a record is about.
directory:
  destination: app
  query: SELECT id, kind, name, aliases, emails, phones, parent_id FROM customers

destinations:
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    # preset: mem0  # a framework's tables need no listing; see docs/frameworks.md
    ghost: deleted # the row of customers that takes an erased one's place where a field must have an id
    collections:
      - {name: customers, owner: [id, parent_id], identity: {name: name, email: emails}, refers: invited_by} # an e-mail is looked up here
      - {name: memories, owner: customer_id}
      - {name: messages, owner: meta.user_id, conversation: thread_id, order: created_at}
      - {name: tickets, owner: requester_id, refers: assignee_id}
      - {name: transfers, owner: payer_id, refers: {field: payee_id, as: party, details: payee_iban}}
      - {name: faq, shared: true} # nobody's, so found by what they say
      - {name: attachments, source: {field: ticket_id, of: tickets}}
      - {name: notes, owner: {field: holder_id, where: {holder_type: Customer}}}
      - {name: invoices, owner: customer_id, retain: {fields: [number, cents], ground: tax law}}
      - {name: "import_*", owner: customer_id} # a table for each data set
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

  uploads:
    kind: files
    url: file:///srv/uploads # or s3://bucket?region=eu-west-1
    collections:
      - {name: "*", source: {field: $key, of: app/attachments, key: path}}

  graph:
    kind: neo4j
    url: ${NEO4J_URL}
    user: ${NEO4J_USER}
    password: ${NEO4J_PASSWORD}
    contacts_via: [WORKS_AT]
    collections:
      - {name: "*", layer: node, owner: customerId} # relationships are always searched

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
