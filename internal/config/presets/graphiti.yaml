# Graphiti. It has no user id: by convention the group is the user, or holds their id.
neo4j:
  names: {owner_pattern: ""}
  collections:
    - name: Episodic
      layer: node
      optional: true
      owner: &group {field: group_id, pattern: "${owner_pattern}"}
    - name: Entity # its summary repeats the facts about its neighbours, and is searched as any field is
      layer: node
      optional: true
      owner: *group
      vector: {name: name_embedding, of: name}
    - name: Community
      layer: node
      optional: true
      owner: *group
      vector: {name: name_embedding, of: name}
    - name: RELATES_TO
      layer: edge
      optional: true
      owner: *group
      source: {field: episodes, of: Episodic, key: uuid}
      vector: {name: fact_embedding, of: fact}
    # Sagas, mentions, and whatever a later release adds.
    - {name: "*", layer: node, owner: *group}
    - {name: "*", layer: edge, owner: *group}
