# The workers' config. Every address is a proxy's.
casefile: {url: "${CASEFILE_URL}"}
task_queue: ${APP}
limits: {attention_after: 4s}  # so that outages reach needs_attention and its slow retries
embedder: {url: "${EMBEDDER_URL}", model: hashed-words}
directory:
  destination: app
  query: SELECT id, name FROM customers
destinations:
  app:
    kind: postgres
    url: ${POSTGRES_URL}
    collections:
      - {name: public.memories, owner: [owner]}
      - {name: public.threads, owner: [owner]}
      - {name: public.customers, owner: [id]}
  vectors:
    kind: weaviate
    url: ${WEAVIATE_URL}
    grpc: ${WEAVIATE_GRPC}
    collections:
      - {name: "${APP}Memory", owner: [owner], source: {field: source, of: app/public.memories}, vector: {of: content}}
    exclude: ["*"]
  graph:
    kind: neo4j
    url: ${NEO4J_URL}
    user: ${NEO4J_USER}
    password: ${NEO4J_PASSWORD}
    collections:
      - {name: "${APP}Mentions", layer: edge}
      - {name: "${APP}Customer", owner: [id]}
      - {name: "${APP}Memory", owner: [owner], source: {field: source, of: app/public.memories}}
    exclude: ["*"]
  cache:
    kind: redis
    url: ${REDIS_URL}
    collections:
      - {name: "${APP}:recall:*", layer: cache, owner: [owner]}
      - {name: "${APP}:note:*", layer: content, owner: [owner]}
    exclude: ["*"]
  documents:
    kind: mongodb
    url: ${MONGODB_URL}
    collections:
      - {name: profiles, owner: [owner]}
  chats:
    kind: mysql
    url: ${MYSQL_URL}
    collections:
      - {name: messages, owner: [owner]}
