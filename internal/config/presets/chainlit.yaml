# Chainlit's data layers. A step has no owner but its thread's.
sqlite: &sql
  names: {prefix: "", users: users, threads: threads, steps: steps, elements: elements, feedbacks: feedbacks, step_id: forId}
  collections:
    - {name: "${prefix}${users}", owner: id}
    - {name: "${prefix}${threads}", owner: userId, conversation: id}
    - {name: "${prefix}${steps}", conversation: threadId, order: createdAt, source: &thread {field: threadId, of: "${prefix}${threads}"}}
    - {name: "${prefix}${elements}", optional: true, source: *thread, files: objectKey}
    - {name: "${prefix}${feedbacks}", optional: true, source: {field: "${step_id}", of: "${prefix}${steps}"}}

postgres: *sql
