-- name: NoteNames :many
SELECT name FROM notes WHERE case_id = @case_id AND starts_with(name, @prefix::text) ORDER BY name;

-- name: Echoes :many
SELECT ref, version, echoes FROM items WHERE ref = ANY(@refs::uuid[]) AND case_id || '' = @case_id::text AND echoes IS NOT NULL;
