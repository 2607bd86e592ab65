# LangChain's vector stores whose table or prefix the app names: PGVectorStore and RedisVectorStore.
postgres:
  names: {schema: public, table: null, owner: langchain_metadata.user_id, text: content, tsvector: content_tsv}
  collections:
    - name: ${schema}.${table}
      layer: embedding
      owner: ${owner}
      vector: {column: embedding, of: "${text}"}
      twins: {field: "${tsvector}", of: "${text}", as: copy} # the client fills it; Postgres does not

redis:
  names: {prefix: null, owner: user_id, text: text}
  collections:
    - name: "${prefix}:*"
      layer: embedding
      owner: ["${owner}", "_metadata_json.${owner}"] # every metadata field is stored twice
      vector: {name: embedding, of: "${text}"}
