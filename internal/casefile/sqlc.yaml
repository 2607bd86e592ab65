version: "2"
sql:
  - engine: postgresql
    schema: migrations
    queries: queries
    gen:
      go:
        package: query
        out: internal/query
        sql_package: pgx/v5
        omit_unused_structs: true
        query_parameter_limit: 1
        emit_pointers_for_null_types: true
        overrides:
          - {db_type: uuid, go_type: unrecall/internal/keyring.Digest}
          - {db_type: uuid, nullable: true, go_type: {import: unrecall/internal/keyring, type: Digest, pointer: true}}
          - {db_type: timestamptz, go_type: time.Time}
          - {db_type: timestamptz, nullable: true, go_type: {import: time, type: Time, pointer: true}}
          - {db_type: pg_catalog.int4, go_type: {type: int}}
          - {db_type: integer, go_type: {type: int}}
          - {column: cases.status, go_type: unrecall/internal/erasure.Status}
          - {column: tickets.outcome, go_type: {import: unrecall/internal/erasure, type: Outcome, pointer: true}}
          - {column: items.layer, go_type: unrecall/internal/config.Layer}
          - {column: items.state, go_type: unrecall/internal/plan.State}
          - {column: items.findings, go_type: unrecall/internal/plan/finding.Set}
          - {column: items.action, go_type: unrecall/internal/plan.Action}
          - {column: items.class, go_type: unrecall/internal/erasure.Class}
          - {column: items.decision, go_type: unrecall/internal/erasure.Decision}
