-- name: Secret :one
INSERT INTO secrets (name, wrapped) VALUES (@name, @wrapped) ON CONFLICT (name) DO UPDATE SET name = secrets.name RETURNING wrapped;

-- name: WrappedSecrets :many
SELECT name, wrapped FROM secrets FOR UPDATE;

-- name: RewrapSecret :exec
UPDATE secrets SET wrapped = @wrapped WHERE name = @name;

-- name: WrappedKeys :many
SELECT id, wrapped_key FROM cases WHERE wrapped_key IS NOT NULL ORDER BY id FOR NO KEY UPDATE;

-- name: RewrapKey :exec
UPDATE cases SET wrapped_key = @wrapped_key WHERE id = @id;

-- name: Close :one
UPDATE cases SET status = @status, entry = @entry, key_expires_at = @key_expires_at, closed_at = now(), erased = erased OR @erased::bool
WHERE id = @id
RETURNING EXISTS (SELECT FROM items WHERE case_id = @id AND state = 'held') AS held;

-- name: DropNotes :exec
DELETE FROM notes WHERE case_id = @case_id AND starts_with(name, @prefix::text);

-- name: DropSettledBodies :exec
UPDATE items SET body = NULL, echoes = NULL WHERE case_id = @case_id AND state <> 'held' AND state <> ALL(@open::text[]);

-- name: ShredCase :exec
WITH notes AS (DELETE FROM notes WHERE notes.case_id = @id),
    scans AS (DELETE FROM scans WHERE scans.case_id = @id),
    tickets AS (UPDATE tickets SET sealed = NULL WHERE tickets.case_id = @id),
    untouched AS (DELETE FROM items WHERE items.case_id = @id AND NOT intended AND state NOT IN ('gone', 'kept', 'held'))
UPDATE cases SET wrapped_key = NULL, key_expires_at = NULL WHERE cases.id = @id;

-- name: ShredItems :exec
UPDATE items SET facts = NULL, echoes = NULL, body = NULL, wording = NULL WHERE case_id = @case_id;

-- name: ExpiredKeys :many
SELECT id FROM cases WHERE key_expires_at <= now() FOR NO KEY UPDATE SKIP LOCKED;

-- name: DropDigests :exec
WITH old AS (
    SELECT id FROM cases WHERE wrapped_key IS NULL AND closed_at < @before::timestamptz AND id IN (SELECT case_id FROM terms)
), gone AS (DELETE FROM items WHERE case_id = ANY(ARRAY(SELECT id FROM old)))
DELETE FROM terms WHERE case_id = ANY(ARRAY(SELECT id FROM old));

-- name: KeptKeys :many
SELECT id, kept_key FROM cases WHERE kept_key IS NOT NULL ORDER BY id FOR NO KEY UPDATE;

-- name: RewrapKeptKey :exec
UPDATE cases SET kept_key = @kept_key WHERE id = @id;
