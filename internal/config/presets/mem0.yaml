# Mem0. agent_id and run_id are no owners: a second owner would send every memory to review.
postgres:
  names: {schema: public, collection: mem0}
  offers: {memories: "${schema}.${collection}"}
  collections:
    - name: ${schema}.${collection}
      layer: content
      owner: [payload.user_id, payload.userId]
      vector: {column: vector, of: payload.data}
