-- name: PlaceHolds :exec
INSERT INTO holds (ref, case_id, item, ground, review_by)
SELECT unnest(@refs::uuid[]), @case_id, unnest(@items::int[]), unnest(@grounds::text[]), unnest(@review_by::timestamptz[])
ON CONFLICT (ref, case_id) DO UPDATE SET ground = excluded.ground, review_by = excluded.review_by;

-- name: Held :many
SELECT ref FROM holds WHERE @refs::uuid[] IS NULL OR ref = ANY(@refs::uuid[]);

-- name: HoldCounts :many
SELECT i.destination, h.case_id AS placed_by, h.ground, h.review_by, count(DISTINCT i.ref)::int AS records
FROM items i JOIN items lead ON lead.case_id = i.case_id AND lead.n = coalesce(nullif(i.lead, 0), i.n)
JOIN holds h ON h.ref = lead.ref
WHERE i.case_id = @case_id AND i.state = 'held' GROUP BY 1, 2, 3, 4 ORDER BY 4, 1, 2, 3;

-- name: HeldItems :many
SELECT DISTINCT item FROM holds WHERE case_id = @case_id ORDER BY 1;

-- name: Release :exec
WITH released AS (DELETE FROM holds WHERE holds.case_id = @case_id AND item = ANY(@items::int[]))
UPDATE items SET decision = '', decided_by = '', authenticated = false
WHERE items.case_id = @case_id AND n = ANY(@items::int[]) AND decision = 'hold';

-- name: Unheld :many
WITH sealed AS (SELECT id, started_at FROM cases WHERE wrapped_key IS NOT NULL AND key_expires_at IS NULL)
SELECT id FROM sealed WHERE id IN (
    SELECT i.case_id || '' FROM items i WHERE i.shelf = ANY(ARRAY(SELECT id || ' active' FROM sealed))
        AND i.state = 'held' AND i.lead = 0 AND NOT EXISTS (SELECT FROM holds h WHERE h.ref = i.ref))
ORDER BY started_at;

-- name: Reground :exec
UPDATE holds SET ground = @ground WHERE ground = @was::text AND ref IN (SELECT i.ref FROM items i WHERE i.case_id = @case_id);

-- name: HeldIn :many
SELECT DISTINCT i.case_id, i.destination, i.collection FROM holds h JOIN items i ON i.case_id || '' = h.case_id AND i.ref = h.ref
WHERE i.ref = ANY(ARRAY(SELECT ref FROM holds));

-- name: CaseCollections :many
SELECT DISTINCT (destination || '/' || collection)::text FROM items WHERE case_id = @case_id
    AND (@states::text[] IS NULL OR state = ANY(@states)) AND (NOT @staying::bool OR action <> 'delete');

-- name: CopyHold :exec
INSERT INTO holds (ref, case_id, item, ground, review_by)
SELECT @to_ref, h.case_id, h.item, h.ground, h.review_by FROM holds h WHERE h.ref = @from_ref ON CONFLICT DO NOTHING;
