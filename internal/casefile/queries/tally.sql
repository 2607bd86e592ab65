-- name: Records :many
-- Counts records by what happened to their versions. A successor is a further record deleted at the same key, except in
-- a cache. Waiting items are usually their record's only version, so they are taken from queue_counts.
WITH active AS (
    SELECT destination, collection, layer, ref, n, seen, state, action, findings FROM items a WHERE a.shelf = @case_id::text || ' active' AND class <> ''
), queued AS (
    SELECT destination, split_part(shelf, ' ', 2) AS resting, sum(items) AS items FROM queue_counts q
    WHERE q.shelf IN (@case_id::text || ' waiting', @case_id::text || ' following') GROUP BY destination, shelf HAVING sum(items) > 0
), returned AS (
    SELECT destination, collection, layer, ref, n, seen, state, action, findings FROM items r
    WHERE EXISTS (SELECT FROM queued) AND r.ref = ANY(ARRAY(SELECT ref FROM active)) AND r.shelf || '' IN (@case_id::text || ' waiting', @case_id::text || ' following')
), versions AS (
    SELECT * FROM active UNION ALL SELECT * FROM returned
), repeated AS (
    SELECT ref FROM versions GROUP BY ref HAVING count(*) > 1
), records AS (
    SELECT destination, collection, count(*) FILTER (WHERE state = 'done' AND action = 'delete' AND layer <> 'cache') AS deleted,
        (array_agg(state ORDER BY seen DESC, n DESC))[1]::text AS state,
        coalesce(array_agg(action) FILTER (WHERE state = 'done'), '{}')::text[] AS actions,
        (array_agg(findings ORDER BY seen DESC, n DESC))[1]::bigint AS findings
    FROM versions WHERE ref IN (SELECT ref FROM repeated) GROUP BY destination, collection, ref
    UNION ALL -- most records have one version, and need no sorting
    SELECT destination, collection, 0, state, CASE WHEN state = 'done' THEN ARRAY[action] ELSE '{}' END, findings
    FROM versions v WHERE NOT EXISTS (SELECT FROM repeated WHERE repeated.ref = v.ref)
)
SELECT destination, collection, state, actions, findings, count(*)::int AS records, sum(greatest(deleted - 1, 0))::int AS successors
FROM records GROUP BY 1, 2, 3, 4, 5
UNION ALL
SELECT destination, '', resting, '{}', 0, (items - (SELECT count(*) FROM returned r WHERE r.destination = queued.destination AND r.state = queued.resting))::int, 0
FROM queued ORDER BY 1, 2;

-- name: Work :many
SELECT destination, layer, (count(*) FILTER (WHERE state = 'ready'))::int AS ready, (count(*) FILTER (WHERE state = 'blocked'))::int AS blocked,
    (array_agg(DISTINCT refusal) FILTER (WHERE state = 'blocked'))[:5]::text[] AS refusals
FROM items WHERE shelf = @case_id::text || ' active' AND state IN ('ready', 'blocked') GROUP BY 1, 2 ORDER BY 1, 2;

-- name: Waiting :many
SELECT n, class, why, refusal FROM items WHERE shelf = @case_id::text || ' waiting' ORDER BY n LIMIT @most::int;

-- name: Decisions :many
SELECT decided_by AS reviewer, authenticated, decision, count(*)::int AS items, accept_risk
FROM items WHERE case_id = @case_id AND decision <> '' AND state <> 'changed' GROUP BY 1, 2, 3, 5 ORDER BY 1, 2, 3, 5;

-- name: PassedOver :many
SELECT destination, count(DISTINCT ref)::int AS records FROM items
WHERE shelf = @case_id::text || ' active' AND state = 'passed' AND seen = (SELECT pass FROM cases WHERE id = @case_id::text) GROUP BY 1;

-- name: Progress :one
-- A search that has ended counts as nothing read, so that a later step does not show its count.
SELECT (SELECT CASE WHEN bool_and(s.done) THEN 0 ELSE coalesce(sum(s.searched), 0) END FROM scans s WHERE s.case_id = @case_id
        AND s.search = (SELECT max(t.search) FROM scans t WHERE t.case_id = @case_id))::int AS searched,
    (count(*) FILTER (WHERE state = 'done'))::int AS done, (count(*) FILTER (WHERE state = 'ready'))::int AS ready
FROM items WHERE items.shelf = @case_id::text || ' active' AND @deleting::bool;
