casefile: {url: "${CASEFILE_URL}"}
task_queue: erasure                     # default
limits: {approve_above: 10000, attention_after: 1m}     # defaults
http: {listen: "127.0.0.1:8090"}        # optional
embedder: {url: "${EMBEDDER_URL}", model: all-minilm}   # optional; POSTs to <url>/embeddings
directory:                              # optional; only id is required of the query
  destination: app
  query: SELECT id, kind, name, aliases, emails, phones, parent_id FROM customers
destinations:
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    collections:
      - {name: public.memories, layer: content, owner: [customer_id]}
      - {name: public.messages, layer: content, owner: [meta.user_id], conversation: thread_id}
      - {name: public.customers, layer: content, owner: [id, parent_id]}
    exclude: [public.schema_migrations]  # holds no user content
  vectors:
    kind: weaviate
    url: ${WEAVIATE_URL}
    grpc: ${WEAVIATE_GRPC}              # optional
    collections:
      - name: Memory
        layer: embedding
        owner: [customerId]
        source: {field: memoryId, of: app/public.memories}
        vector: {of: content}
  graph:                                # no collections: every node and relationship
    kind: neo4j
    url: ${NEO4J_URL}
    user: ${NEO4J_USER}
    password: ${NEO4J_PASSWORD}
    contacts_via: [WORKS_AT]            # optional
  cache:
    kind: redis
    url: ${REDIS_URL}
    collections:
      - {name: "recall:*", layer: cache}
      - {name: "answers:*", layer: cache, flush: true}
retained:
  - {name: nightly backups, kind: backup, expires_after: 35d, note: encrypted; restores are rechecked}
