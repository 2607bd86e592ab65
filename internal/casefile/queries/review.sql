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
