# Mem0. agent_id and run_id are no owners: a second owner would send every memory to review.
# Its TypeScript SDK spells keys in camel case, and one table can hold both spellings.
postgres:
  names: {schema: public, collection: mem0, links: linked_memory_ids}
  offers: {memories: "${destination}/${schema}.${collection}"}
  collections:
    - name: ${schema}.${collection}
      layer: content
      owner: [payload.user_id, payload.userId]
      vector: {column: vector, of: payload.data, one_line: true}
      twins:
        - {field: payload.hash, of: payload.data, as: md5}
        - {field: payload.text_lemmatized, of: payload.data, as: words}
        - {field: payload.textLemmatized, of: payload.data, as: words}
    - name: ${schema}.${collection}_entities
      layer: embedding
      optional: true # created on first use
      owner: [payload.user_id, payload.userId]
      source: {field: "payload.${links}", of: "${schema}.${collection}"}
      vector: {column: vector, of: payload.data, one_line: true}
  exclude: ["${schema}.mem0migrations", "${schema}.memory_migrations"] # these identify the installation

weaviate:
  names: {collection: mem0}
  offers: {memories: "${destination}/${collection}"}
  collections:
    - name: ${collection}
      layer: content
      owner: user_id
      vector: {of: data, one_line: true}
      twins:
        - {field: hash, of: data, as: md5}
        - {field: text_lemmatized, of: data, as: words}
    - name: ${collection}_entities
      layer: embedding
      optional: true
      owner: user_id
      source: {field: linked_memory_ids, of: "${collection}"}
      vector: {of: data, one_line: true}
  exclude: [Mem0migrations]

redis:
  names: {collection: mem0}
  offers: {memories: "${destination}/mem0:${collection}:*", memory_key: memory_id}
  collections:
    - name: "mem0:${collection}:*"
      layer: content
      owner: user_id
      vector: {name: embedding, of: memory, one_line: true}
      twins:
        - {field: hash, of: memory, as: md5}
        - {field: metadata.text_lemmatized, of: memory, as: words}
    - name: "mem0:${collection}_entities:*"
      layer: embedding
      optional: true
      owner: user_id
      source: {field: metadata.linked_memory_ids, of: "mem0:${collection}:*", key: memory_id}
      vector: {name: embedding, of: memory, one_line: true}
  exclude: ["mem0:mem0migrations:*"]

sqlite:
  names: {memories: null, memory_key: "", history: history}
  collections:
    - name: ${history}
      layer: content
      source: {field: memory_id, of: "${memories}", key: "${memory_key}"}
    - name: messages # raw messages, which go into the next extraction prompt
      layer: content
      optional: true # since 2.0
      owner: {field: session_scope, pattern: '(?:^|&)user_id=([^&]+)'}

neo4j: # up to 1.x; the model chooses the labels
  collections:
    - name: "*"
      layer: node
      owner: user_id
      vector: {name: embedding, of: name}
