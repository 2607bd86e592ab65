-- name: Follow :exec
-- Its items are numbered on from the earlier case's, so that an id read there names nothing here.
UPDATE cases SET follows = @follows, typed_as = @typed_as, stated = @stated,
    last_item = coalesce((SELECT c.last_item FROM cases c WHERE c.id = @follows), 0)
WHERE cases.id = @id;

-- name: CaseTypedAs :one
SELECT id FROM cases WHERE typed_as = @typed_as ORDER BY started_at DESC LIMIT 1;

-- name: Successors :many
-- Pairs of a case and a later one that takes its request up, the latest last. A name alone only ties a refused request.
SELECT id, later FROM (
    SELECT follows AS id, cases.id AS later, started_at FROM cases WHERE follows <> ''
    UNION
    SELECT c.id, l.id, l.started_at
    FROM cases c JOIN terms t ON t.case_id = c.id JOIN terms u ON u.digest = t.digest AND u.role = t.role JOIN cases l ON l.id = u.case_id
    WHERE c.status->>'state' IN ('refused', 'cancelled', 'planned', 'nothing_found') AND l.started_at > c.started_at
        AND (t.role IN ('id', 'email') OR t.role = 'name' AND c.status->>'state' = 'refused')
        AND l.status->>'state' IN ('erased', 'erased_with_exceptions')
) pairs WHERE @of_case::text = '' OR id = @of_case ORDER BY started_at;

-- name: OpenCases :many
-- A recheck starts its cases only when it has read every store.
SELECT id FROM cases WHERE closed_at IS NULL AND (recheck_of = '' OR runs <> '{}');

-- name: Extend :execrows
UPDATE cases SET stated = stated || @stated::jsonb WHERE id = @id AND stated->'extension' IS NULL;

-- name: DropReference :exec
UPDATE cases SET stated = stated - 'reference' WHERE id = @id;

-- name: SignOut :exec
WITH old AS (DELETE FROM signed_out WHERE signed_out.ends < now())
INSERT INTO signed_out (session, ends) VALUES (@session, @ends) ON CONFLICT DO NOTHING;

-- name: SignedOut :one
SELECT EXISTS (SELECT FROM signed_out WHERE session = @session);

-- name: ExpirePlans :exec
UPDATE cases p SET key_expires_at = now() WHERE p.key_expires_at > now() AND p.id IN (
    SELECT c.follows FROM cases c WHERE c.id = @erased
    UNION SELECT t.case_id FROM terms t JOIN terms u ON u.digest = t.digest
    WHERE u.case_id = @erased AND (u.role = t.role AND u.role IN ('id', 'email') OR t.role = 'scope'));
