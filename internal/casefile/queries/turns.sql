-- name: SaveTurns :exec
-- A version that this case's own rewrite produced does not replace the turn, since later messages replied to the old
-- text.
WITH sent AS (
    SELECT unnest(@refs::uuid[]) AS ref, unnest(@versions::uuid[]) AS version, unnest(@headings::bytea[]) AS heading, unnest(@records::bytea[]) AS record
)
INSERT INTO turns (case_id, ref, version, heading, record)
SELECT @case_id, ref, version, heading, record FROM sent
ON CONFLICT (case_id, ref) DO UPDATE SET version = excluded.version, heading = excluded.heading, record = excluded.record, fresh = true
WHERE turns.version <> excluded.version AND NOT EXISTS (
    SELECT FROM items WHERE items.ref = excluded.ref AND items.expected = excluded.version AND items.intended AND items.case_id || '' = excluded.case_id);

-- name: HasFreshTurns :one
SELECT EXISTS (SELECT FROM turns WHERE case_id = @case_id AND fresh);

-- name: Headings :many
SELECT ref, fresh, heading FROM turns WHERE case_id = @case_id AND ref > @after ORDER BY ref LIMIT @most::int;

-- name: Turns :many
SELECT ref, record FROM turns WHERE case_id = @case_id AND ref = ANY(@refs::uuid[]);

-- name: SaveEchoes :exec
WITH sent AS (SELECT unnest(@refs::uuid[]) AS ref, unnest(@versions::uuid[]) AS version, unnest(@echoes::bytea[]) AS echoes)
UPDATE items SET echoes = sent.echoes FROM sent
WHERE items.ref = ANY(@refs::uuid[]) AND items.ref = sent.ref AND items.version = sent.version AND items.case_id || '' = @case_id::text AND items.decision = '';

-- name: TurnsRead :exec
UPDATE turns SET fresh = false WHERE case_id = @case_id AND fresh;

-- name: DropTurns :exec
DELETE FROM turns WHERE case_id = @case_id;
