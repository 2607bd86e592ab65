-- An item is voided by giving it a version that no record has. The next search then finds its record as a new item.

-- name: Void :exec
UPDATE items SET state = 'changed', version = gen_random_uuid()
WHERE case_id = @case_id AND n = ANY(@numbers::int[]) AND state = ANY(@before::text[]) AND NOT intended;

-- name: Forget :exec
UPDATE items SET state = 'spared', version = gen_random_uuid(), class = '', action = '', why = '{}', lead = 0, parents = '{}', targets = '{}',
    decision = '', decided_by = '', refusal = '', facts = @facts, body = NULL, echoes = NULL
WHERE case_id = @case_id AND n = ANY(@numbers::int[]) AND NOT intended;

-- name: Reissue :exec
WITH old AS (
    SELECT * FROM items WHERE items.case_id = @case_id AND items.n = ANY(@numbers::int[]) AND items.state = 'waiting'
), voided AS (
    UPDATE items SET state = 'changed', version = gen_random_uuid() FROM old WHERE items.case_id = old.case_id AND items.n = old.n RETURNING items.n
), added AS (
    INSERT INTO items (case_id, n, destination, collection, layer, ref, version, pass, seen, rebuilt, state, facts, body, echoes)
    SELECT old.case_id, (SELECT c.last_item FROM cases c WHERE c.id = @case_id) + row_number() OVER (ORDER BY old.n),
        old.destination, old.collection, old.layer, old.ref, old.version, old.pass, old.seen, old.rebuilt, 'found', old.facts, old.body, old.echoes
    FROM old WHERE (SELECT count(*) FROM voided) > 0 RETURNING items.n
)
UPDATE cases SET last_item = cases.last_item + (SELECT count(*) FROM added) WHERE cases.id = @case_id;

-- name: Edited :many
WITH sent AS (SELECT unnest(@refs::uuid[]) AS ref, unnest(@versions::uuid[]) AS version)
SELECT i.n FROM items i JOIN sent ON sent.ref = i.ref AND sent.version <> i.version
WHERE i.ref = ANY(@refs::uuid[]) AND i.case_id || '' = @case_id::text AND i.state IN ('waiting', 'following', 'ready', 'kept') AND NOT i.intended;

-- name: PlacedHolds :many
SELECT DISTINCT item, ground, review_by FROM holds WHERE case_id = @case_id;

-- name: DropTerms :exec
DELETE FROM terms WHERE case_id = @case_id AND role = 'alias';

-- name: PlanLines :many
SELECT destination, collection, state, action, (findings & @needed::bigint <> 0 OR state = 'blocked')::bool AS blocked, count(*)::int AS records, min(n)::int AS first
FROM items WHERE case_id = @case_id AND class <> '' AND state <> 'changed' GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5;

-- name: Standings :many
SELECT i.n, i.state, i.decision, i.refusal,
    (i.n IN (SELECT f.lead FROM items f WHERE f.shelf = @case_id::text || ' active' AND f.state = 'ready'))::bool AS unwritten,
    (i.state = 'changed' AND EXISTS (SELECT FROM items v WHERE v.ref = i.ref AND v.case_id || '' = i.case_id AND v.n > i.n AND v.state <> 'found'))::bool AS returned
FROM items i WHERE i.case_id = @case_id AND i.n = ANY(@numbers::int[]);

-- name: Underway :many
SELECT i.n FROM items i WHERE i.shelf = @case_id::text || ' active' AND i.lead = 0
    AND (i.state IN ('ready', 'deferred', 'blocked') AND i.decision <> '' OR i.state = 'found' AND i.class <> '' OR i.state = 'changed' AND i.class <> ''
        AND NOT EXISTS (SELECT FROM items v WHERE v.ref = i.ref AND v.case_id || '' = i.case_id AND (v.seen, v.n) > (i.seen, i.n) AND v.state <> 'found'))
ORDER BY i.n;

-- name: Predecessors :many
WITH asked AS (SELECT a.n, a.ref FROM items a WHERE a.case_id = @case_id AND a.n = ANY(@numbers::int[]))
SELECT asked.n, max(v.n)::int AS earlier FROM asked JOIN items v ON v.ref = asked.ref AND v.n < asked.n
WHERE v.ref = ANY(ARRAY(SELECT ref FROM asked)) AND v.case_id || '' = @case_id::text AND v.state = 'changed' AND v.class <> '' GROUP BY asked.n;

-- name: LatestDecisions :many
-- An occasion is a case and a planning round, which roughly identifies one review.
WITH latest AS (SELECT id, status, recheck_of FROM cases ORDER BY started_at DESC LIMIT 50)
SELECT DISTINCT i.destination, i.collection, i.class, i.why, i.findings::bigint AS findings, i.decision, i.decided_by, (i.wording IS NOT NULL)::bool AS reworded,
    coalesce(c.status->>'trigger', '')::text AS trigger, (c.recheck_of <> '')::bool AS recheck, (c.id || '/' || i.round)::text AS occasion
FROM latest c JOIN items i ON i.case_id || '' = c.id
WHERE i.shelf = ANY(ARRAY(SELECT id || ' active' FROM latest)) AND i.decision <> '' AND i.state <> 'changed' ORDER BY 1, 2, 3, 4;
