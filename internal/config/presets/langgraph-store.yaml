# LangGraph's store on MongoDB, whose collection can have any name. On Postgres, the preset langgraph covers the store.
mongodb:
  names:
    collection: persistent-store
    # The user is the first part of a namespace that is not one of the usual words.
    owner_pattern: '^(?:(?:users?|memory|memories|profiles?|preferences|facts|notes|todos?|instructions)/)*([^/]+)'
  collections:
    - {name: "${collection}", owner: {field: namespace_str, pattern: "${owner_pattern}"}}
