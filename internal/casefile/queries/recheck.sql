-- An empty @root selects every erased case.

-- name: Terms :many
SELECT digest, id, role, kind FROM cases JOIN terms ON case_id = id
WHERE recheck_of = '' AND (@root::text = '' OR id = @root) AND erased;

-- name: Traces :many
-- What an erased case and its rechecks did in a collection, oldest first.
SELECT root.id AS root, c.id AS case_id, ref, version, expected, class, state, action, findings, reused
FROM cases root JOIN cases c ON root.id = coalesce(nullif(c.recheck_of, ''), c.id) JOIN items ON items.case_id = c.id
WHERE root.recheck_of = '' AND (@root::text = '' OR root.id = @root) AND root.erased
    AND (@root::text = '' OR items.case_id = ANY(ARRAY(SELECT r.id FROM cases r WHERE r.recheck_of = @root::text) || @root::text))
    AND destination = @destination AND collection = @collection AND state IN ('kept', 'done', 'gone')
ORDER BY c.recheck_of <> '', c.started_at, n;

-- name: Repairs :many
SELECT id, (wrapped_key IS NOT NULL)::bool AS open FROM cases WHERE recheck_of = @recheck_of;

-- name: Unstarted :many
SELECT recheck_of, id FROM cases
WHERE recheck_of <> '' AND (@root::text = '' OR recheck_of = @root) AND runs = '{}' AND closed_at IS NULL ORDER BY started_at;
