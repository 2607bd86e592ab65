# LangChain. It has no users: the owner is a metadata key that the app chose.
postgres: # PGVector
  names: {schema: public, owner: cmetadata.user_id}
  collections:
    - name: ${schema}.langchain_pg_embedding
      layer: embedding
      owner: ${owner}
      vector: {column: embedding, of: document}
    - {name: "${schema}.langchain_pg_collection", layer: content, shared: true}

weaviate:
  names: {class: null, owner: user_id, text: text}
  collections:
    - name: ${class}
      layer: embedding
      owner: ${owner}
      vector: {of: "${text}"}

redis: # Entries have no owner, and an answer can be about someone without naming them.
  names: {cache: redis, semantic_cache: llmcache, embedding_cache: embedcache}
  collections:
    # Two MD5s. The default prefix is too common a word to flush all that starts with it.
    - name: "${cache}:????????????????????????????????:????????????????????????????????"
      layer: cache
      optional: true
      flush: true
    - {name: "${semantic_cache}:*", layer: cache, optional: true, flush: true}
    - {name: "${embedding_cache}:*", layer: cache, optional: true, flush: true}
