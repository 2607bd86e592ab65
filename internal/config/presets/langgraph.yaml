# LangGraph. An app may use the store, the checkpointer or both, so each table is optional.
postgres:
  names:
    schema: public
    owner: metadata.user_id
    # The user is the first part of a namespace that is not one of the usual words.
    owner_pattern: '^(?:(?:users?|memory|memories|profiles?|preferences|facts|notes|todos?|instructions)\.)*([^.]+)'
    # What the store's index embeds, such as value.text. Without it, a redacted item loses its vectors.
    embeds: ""
  collections:
    - name: ${schema}.store
      layer: content
      optional: true
      owner: &namespace {field: prefix, pattern: "${owner_pattern}"}
    - name: ${schema}.store_vectors
      layer: embedding
      optional: true
      owner: *namespace
      source: {field: [prefix, key], of: "${schema}.store", key: [prefix, key]}
      vector: {column: embedding, of: "${embeds}"}
    # State is rebuilt from a thread's whole chain, so no row of one can be edited or deleted alone.
    - &thread
      name: ${schema}.checkpoint_blobs
      layer: content
      optional: true
      conversation: thread_id
      whole_conversation: true
    - {<<: *thread, name: "${schema}.checkpoint_writes"}
    - {<<: *thread, name: "${schema}.checkpoints", owner: "${owner}"}
  exclude: ["${schema}.store_migrations", "${schema}.vector_migrations", "${schema}.checkpoint_migrations"]

redis:
  names: {owner: metadata.user_id}
  collections:
    - &keys
      name: "checkpoint_write:*"
      layer: content
      optional: true
      conversation: thread_id
      whole_conversation: true
    - {<<: *keys, name: "checkpoint:*", owner: "${owner}"}
    - {<<: *keys, name: "checkpoint_blob:*"}
    # These two have the thread in their key alone. It may hold colons, and so does a subgraph's namespace.
    - <<: *keys
      name: "checkpoint_latest:*"
      conversation: {field: $key, pattern: '^checkpoint_latest:(.+?):(?:[^:]+:[0-9a-f-]{36}(?:\|.*)?|[^:]*)$'}
    - <<: *keys
      name: "write_keys_zset:*"
      conversation: {field: $key, pattern: '^write_keys_zset:(.+?):(?:[^:]+:[0-9a-f-]{36}(?:\|.*)?|[^:]*):[^:]+$'}
    - {name: "langgraph:cache:*", layer: cache, optional: true, flush: true}

# The checkpointer. The store has the preset langgraph-store.
mongodb:
  names: {prefix: "", suffix: "", owner: metadata.user_id}
  collections:
    - {<<: *thread, name: "${prefix}checkpoint_writes${suffix}"}
    - {<<: *thread, name: "${prefix}checkpoints${suffix}", owner: "${owner}"}
