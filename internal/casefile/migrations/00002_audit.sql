-- +goose Up
CREATE TABLE audit_log (
    position   bigint PRIMARY KEY CHECK (position >= 0),
    id         text   NOT NULL UNIQUE,
    -- Bytes, since jsonb would reorder what was signed.
    entry      bytea  NOT NULL,
    -- The Merkle tree's hashes that this entry completed, from its leaf upward.
    hashes     bytea  NOT NULL,
    -- The signed size and root of the tree that ends with this entry.
    checkpoint bytea  NOT NULL
);

-- The trigger stops accidents. The table's owner can drop it; the signatures catch what follows.
-- +goose StatementBegin
CREATE FUNCTION audit_log_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'the audit log is append-only: % is refused', TG_OP;
END
$$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    FOR EACH STATEMENT EXECUTE FUNCTION audit_log_refuse();
