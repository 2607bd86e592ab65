# LibreChat, as the npm package @librechat/data-schemas 0.0.71 describes it. Each release adds collections, so most are optional.
mongodb:
  names: {prefix: ""} # the database and a dot, if the url names none
  ghost: "000000000000000000000000" # the app's schemas require an author, as an ObjectId
  collections:
    - {name: "${prefix}users", owner: _id, identity: {name: name, email: email}}
    - {name: "${prefix}conversations", owner: user, conversation: conversationId}
    - name: ${prefix}messages
      owner: user
      conversation: conversationId
      order: createdAt
      source: &conversation {field: conversationId, of: "${prefix}conversations", key: conversationId}
    - &user {name: "${prefix}sessions", optional: true, owner: user}
    - {<<: *user, name: "${prefix}files", files: filepath}
    - {<<: *user, name: "${prefix}sharedlinks", source: *conversation}
    - {<<: *user, name: "${prefix}toolcalls", source: {field: messageId, of: "${prefix}messages", key: messageId}}
    - {<<: *user, name: "${prefix}actions"}
    - {<<: *user, name: "${prefix}agentqueuedturns"}
    - {<<: *user, name: "${prefix}agentqueuedturnsequences"}
    - {<<: *user, name: "${prefix}agenttriggerdeliveries"}
    - {<<: *user, name: "${prefix}agenttriggerlanesequences"}
    - {<<: *user, name: "${prefix}assistants"}
    - {<<: *user, name: "${prefix}balances"}
    - {<<: *user, name: "${prefix}chatprojects"}
    - {<<: *user, name: "${prefix}conversationtags"}
    - {<<: *user, name: "${prefix}presets"}
    - {<<: *user, name: "${prefix}scheduleruns"}
    - {<<: *user, name: "${prefix}schedules"}
    - {<<: *user, name: "${prefix}toolfavorites"}
    - {<<: *user, name: "${prefix}transactions"}
    - &userId {name: "${prefix}memoryentries", optional: true, owner: userId}
    - {<<: *userId, name: "${prefix}agentapikeys"}
    - {<<: *userId, name: "${prefix}keys"}
    - {<<: *userId, name: "${prefix}pluginauths"}
    - {<<: *userId, name: "${prefix}refreshtokenbridges"}
    - {<<: *userId, name: "${prefix}tokens"}
    - {name: "${prefix}agenttriggeruserpurges", optional: true, owner: _id}

    # What can be shared counts as a conversation, in which each grant belongs to its holder. So an agent that others can
    # open goes to review. A grant to everyone has no principalId, and its holder is the word "public".
    - name: ${prefix}aclentries
      optional: true
      owner: [principalId, {field: principalType, where: {principalType: public}}]
      refers: {field: grantedBy, as: reference}
      conversation: resourceId
      order: createdAt
      ignore: [principalType, principalModel, resourceType] # fixed words, which another's grant would seem to repeat
    - &shared {name: "${prefix}promptgroups", optional: true, owner: {field: author, details: authorName}, conversation: _id, order: createdAt}
    - {<<: *shared, name: "${prefix}agents", refers: {field: versions.updatedBy, as: reference}}
    - {<<: *shared, name: "${prefix}skills"}
    - {<<: *shared, name: "${prefix}mcpservers", owner: author}
    - {<<: *shared, name: "${prefix}codeenvironments", owner: createdBy}
    - {<<: *shared, name: "${prefix}prompts", owner: author, conversation: groupId}
    - {<<: *shared, name: "${prefix}skillfiles", owner: author, conversation: skillId, files: filepath}
    - {name: "${prefix}systemgrants", optional: true, owner: principalId, refers: {field: grantedBy, as: reference}}
    - {name: "${prefix}configs", optional: true, owner: principalId}

    # These belong to the whole installation. One that refers to the subject goes to review.
    - &common {name: "${prefix}banners", optional: true, shared: true}
    - {<<: *common, name: "${prefix}groups", refers: {field: memberIds, as: reference}}
    - {<<: *common, name: "${prefix}auditlogs", refers: [{field: actor.id, as: reference}, {field: target.id, as: reference}]}
    - {<<: *common, name: "${prefix}skillsynccredentials", refers: [{field: createdBy, as: reference}, {field: updatedBy, as: reference}]}
    - {<<: *common, name: "${prefix}accessroles"}
    - {<<: *common, name: "${prefix}agentcategories"}
    - {<<: *common, name: "${prefix}openidrefreshflights"}
    - {<<: *common, name: "${prefix}roles"}
    - {<<: *common, name: "${prefix}skillsyncstatuses"}
