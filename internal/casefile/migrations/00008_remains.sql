-- +goose Up

-- Where a case has left bytes in a store's files, until a purge finds them gone. The casefile itself is the destination ''.
CREATE TABLE remains (
    case_id     text NOT NULL REFERENCES cases,
    destination text NOT NULL,
    collection  text NOT NULL,
    members     uuid[],                      -- keyed digests of the tables of a pattern; null for all of them
    samples     bytea NOT NULL DEFAULT '',   -- keyed digests of a few runs of what was erased
    mark        text NOT NULL DEFAULT '',    -- the store's own name for a moment after the last change
    changed_at  timestamptz NOT NULL DEFAULT now(),
    compacted   boolean NOT NULL DEFAULT false,
    gone_in     text NOT NULL DEFAULT '',    -- the audit entry of the purge that found them gone
    PRIMARY KEY (case_id, destination, collection)
);
CREATE INDEX ON remains (destination) WHERE gone_in = '';

-- What a purge that is under way has done, and the sealed paths of the files in which the last one found something.
CREATE TABLE purge_notes (
    name  text PRIMARY KEY,
    value bytea NOT NULL
);

-- Earlier cases left no samples, so their stores can be compacted and not checked.
INSERT INTO remains (case_id, destination, collection)
SELECT DISTINCT case_id, destination, collection FROM items WHERE intended
UNION ALL SELECT id, '', 'cases' FROM cases WHERE wrapped_key IS NULL;
