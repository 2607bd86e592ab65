# Open WebUI's vectors in pgvector, which may be in another database than its tables.
postgres:
  names: {schema: public, tables: null}
  collections:
    - name: ${schema}.document_chunk
      layer: embedding
      owner:
        - {field: collection_name, pattern: "^(?:user-memory|web-search)-([0-9a-f-]{36})"}
        - vmetadata.created_by
      source: {field: vmetadata.file_id, of: "${tables}file"}
      vector: {column: vector, of: text, one_line: true}
