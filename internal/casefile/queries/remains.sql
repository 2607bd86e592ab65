-- name: AddRemains :exec
INSERT INTO remains (case_id, destination, collection, members, samples) VALUES (@case_id, @destination, @collection, @members::uuid[], @samples)
ON CONFLICT (case_id, destination, collection) DO UPDATE SET
    members = CASE WHEN remains.members IS NOT NULL THEN ARRAY(SELECT DISTINCT unnest(remains.members || excluded.members)) END,
    samples = CASE WHEN length(remains.samples) < @most::int THEN remains.samples || excluded.samples ELSE remains.samples END,
    mark = '', changed_at = now(), compacted = false, gone_in = '';

-- name: WrappedKey :one
SELECT wrapped_key FROM cases WHERE id = @id;

-- name: MarkRemains :exec
UPDATE remains SET mark = @mark WHERE case_id = @case_id AND destination = @destination AND mark = '';

-- name: Now :one
SELECT now()::timestamptz;

-- name: DueRemains :many
SELECT r.case_id, r.collection, r.members, r.samples, r.mark, r.compacted FROM remains r JOIN cases c ON c.id = r.case_id
WHERE r.destination = @destination AND r.gone_in = '' AND r.changed_at < @before AND c.closed_at < @before::timestamptz ORDER BY 1, 2;

-- name: SetCompacted :exec
UPDATE remains SET compacted = @compacted WHERE destination = @destination AND case_id = ANY(@cases::text[]) AND changed_at < @before;

-- name: SetGone :exec
UPDATE remains SET gone_in = @entry, samples = '', members = '{}'
WHERE destination = @destination AND case_id = ANY(@cases::text[]) AND changed_at < @before;

-- name: CaseRemains :many
SELECT destination, min(gone_in)::text AS gone_in FROM remains WHERE case_id = @case_id AND destination <> '' GROUP BY 1 ORDER BY 1;

-- name: DropSamples :exec
UPDATE remains SET samples = '', members = NULL WHERE changed_at < @before AND samples <> '';

-- name: PurgeNote :one
SELECT value FROM purge_notes WHERE name = @name;

-- name: SetPurgeNote :exec
INSERT INTO purge_notes (name, value) VALUES (@name, @value) ON CONFLICT (name) DO UPDATE SET value = excluded.value;

-- name: DropPurgeNotes :exec
DELETE FROM purge_notes WHERE starts_with(name, @prefix::text);
