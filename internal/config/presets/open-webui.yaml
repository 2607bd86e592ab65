# Open WebUI. Few of its tables have foreign keys, and each release adds some, so most are optional.
sqlite: &sql
  names: {prefix: ""} # on Postgres, the schema and a dot
  offers: {tables: "${destination}/${prefix}"}
  ghost: deleted-user # the app's models forbid a null user_id
  collections:
    - {name: "${prefix}user", owner: id, identity: {name: name, email: email}}
    - {name: "${prefix}auth", owner: id}
    # Before 0.9, a shared chat is a copy whose user_id is "shared-" and the id of the original.
    - {name: "${prefix}chat", owner: user_id, conversation: id, source: {field: {field: user_id, pattern: "^shared-(.+)$"}, of: "${prefix}chat"}}
    # An upload in a bucket is also kept in the local directory of uploads.
    - {name: "${prefix}file", owner: user_id, files: [path, {field: path, pattern: "^s3://.*/([^/]+)$"}]}
    - &own {name: "${prefix}memory", optional: true, owner: user_id}
    - {<<: *own, name: "${prefix}api_key"}
    - {<<: *own, name: "${prefix}oauth_session"}
    - {<<: *own, name: "${prefix}tag"}
    - {<<: *own, name: "${prefix}chatidtag"}
    - {<<: *own, name: "${prefix}feedback"}
    - {<<: *own, name: "${prefix}document"}
    - {<<: *own, name: "${prefix}group_member"}
    - {<<: *own, name: "${prefix}automation"}
    - {name: "${prefix}automation_run", optional: true, source: {field: automation_id, of: "${prefix}automation"}}
    - {<<: *own, name: "${prefix}chat_message", conversation: chat_id, order: created_at, source: {field: chat_id, of: "${prefix}chat"}}
    - {<<: *own, name: "${prefix}shared_chat", source: {field: chat_id, of: "${prefix}chat"}}
    - &attached {<<: *own, name: "${prefix}chat_file", source: {field: file_id, of: "${prefix}file"}}
    - {<<: *attached, name: "${prefix}channel_file"}
    - {<<: *attached, name: "${prefix}knowledge_file"}

    # What can be shared is a conversation, in which each grant is its holder's. So what others can open goes to review.
    - {name: "${prefix}access_grant", optional: true, owner: principal_id, conversation: resource_id, order: created_at}
    - &shared {<<: *own, name: "${prefix}knowledge", conversation: id, order: created_at}
    - {<<: *shared, name: "${prefix}note"}
    - {<<: *shared, name: "${prefix}folder"}
    - {<<: *shared, name: "${prefix}calendar"}
    - {<<: *shared, name: "${prefix}channel", refers: [archived_by, deleted_by, updated_by]}
    - {<<: *own, name: "${prefix}channel_member", refers: invited_by, conversation: channel_id, order: created_at}
    - {<<: *own, name: "${prefix}message", refers: pinned_by, conversation: channel_id, order: created_at}
    - {<<: *own, name: "${prefix}message_reaction", source: {field: message_id, of: "${prefix}message"}}
    - {<<: *own, name: "${prefix}knowledge_directory"}
    - {<<: *own, name: "${prefix}pinned_note", source: {field: note_id, of: "${prefix}note"}}
    - {<<: *shared, name: "${prefix}calendar_event"}
    - {<<: *own, name: "${prefix}calendar_event_attendee", conversation: event_id, order: created_at}

    # The whole installation may depend on these, so those that the subject made always go to review.
    - &common {name: "${prefix}group", optional: true, shared: true, refers: {field: user_id, as: reference}}
    - {<<: *common, name: "${prefix}app"}
    - {<<: *common, name: "${prefix}channel_webhook"}
    - {<<: *common, name: "${prefix}function"}
    - {<<: *common, name: "${prefix}model"}
    - {<<: *common, name: "${prefix}prompt"}
    - {<<: *common, name: "${prefix}skill"}
    - {<<: *common, name: "${prefix}tool"}
    - {<<: *common, name: "${prefix}function_history", source: {field: function_id, of: "${prefix}function"}}
    - {<<: *common, name: "${prefix}model_history", source: {field: model_id, of: "${prefix}model"}}
    - {<<: *common, name: "${prefix}prompt_history", source: {field: prompt_id, of: "${prefix}prompt"}}
    - {<<: *common, name: "${prefix}skill_history", source: {field: skill_id, of: "${prefix}skill"}}
    - {<<: *common, name: "${prefix}tool_history", source: {field: tool_id, of: "${prefix}tool"}}
    - {name: "${prefix}config", optional: true, shared: true}
    - {name: "${prefix}config_old", optional: true, shared: true}
  exclude: ["${prefix}alembic_version", "${prefix}migratehistory"]

postgres: *sql

chroma:
  names: {tables: null}
  collections:
    - name: "user-memory-*"
      optional: true
      owner: {field: $collection, pattern: "^user-memory-(.+)$"}
      source: {field: $key, of: "${tables}memory"}
      vector: {of: document}
    - name: "web-search-*"
      optional: true
      owner: {field: $collection, pattern: "^web-search-([0-9a-f-]{36})-"}
      vector: {of: document, one_line: true}
    - name: "file-*"
      optional: true
      owner: metadata.created_by
      source: {field: {field: $collection, pattern: "^file-(.+)$"}, of: "${tables}file"}
      vector: {of: document, one_line: true}
    - {name: knowledge-bases, optional: true, source: {field: $key, of: "${tables}knowledge"}, vector: {of: document}}
    # A knowledge base's chunks, under its id.
    - {name: "*", optional: true, owner: metadata.created_by, source: {field: metadata.file_id, of: "${tables}file"}, vector: {of: document, one_line: true}}

files:
  names: {tables: null}
  collections:
    - {name: "*", source: [{field: $key, of: "${tables}file", key: path}, {field: {field: $key, pattern: "^([0-9a-f-]{36})_"}, of: "${tables}file"}]}
