-- name: Follow :exec
-- Item numbers continue from the earlier case, so that an item id from that case cannot mean another item in this one.
UPDATE cases SET follows = @follows, typed_as = @typed_as, stated = @stated, scope = @scope,
    last_item = coalesce((SELECT c.last_item FROM cases c WHERE c.id = @follows), 0)
WHERE cases.id = @id;

-- name: CaseTypedAs :one
SELECT id FROM cases WHERE typed_as = @typed_as ORDER BY started_at DESC LIMIT 1;

-- name: LockRequests :exec
-- Cases that may belong to the same request are created and closed one at a time.
SELECT pg_advisory_xact_lock(hashtextextended(coalesce(sqlc.narg(scope)::uuid::text, ''), 2));

-- name: Unmet :many
-- The cases of open requests that have this scope or one of these terms, or are of this request, newest first.
SELECT id FROM cases
WHERE id IN (SELECT case_id FROM terms WHERE digest = ANY(@terms::uuid[])
        UNION SELECT c.id FROM cases c WHERE c.scope = sqlc.narg(scope)::uuid
        UNION SELECT c.id FROM cases c WHERE coalesce(c.stated->>'request', c.id) = @request::text)
    AND recheck_of = '' AND status->>'state' NOT IN ('erased', 'erased_with_exceptions') AND NOT stated @> '{"met": true}' AND stated->'closure' IS NULL
ORDER BY started_at DESC;

-- name: OfRequest :many
SELECT id FROM cases WHERE coalesce(stated->>'request', id) = @request::text ORDER BY started_at DESC;

-- name: TermsOf :many
SELECT role, digest FROM terms WHERE case_id = @case_id;

-- name: ErasedBefore :one
-- Reports whether any single case has erased a subject who had all of these terms.
SELECT EXISTS (SELECT FROM terms t JOIN cases c ON c.id = t.case_id
    WHERE t.digest = ANY(@terms::uuid[]) AND t.role <> 'scope' AND c.status->>'state' IN ('erased', 'erased_with_exceptions')
    GROUP BY c.id HAVING array_agg(t.digest) @> @terms::uuid[]);

-- name: State :exec
UPDATE cases SET stated = stated || @stated::jsonb WHERE id = ANY(@ids::text[]);

-- name: Lead :exec
-- Chooses the case that represents a request: one that erased the subject, or else the latest unfinished one, or else
-- the latest.
UPDATE cases SET stated = stated || jsonb_build_object('followed_by', (
    SELECT l.id FROM cases l WHERE coalesce(l.stated->>'request', l.id) = @request::text
    ORDER BY l.status->>'state' IN ('erased', 'erased_with_exceptions') DESC, (l.closed_at IS NULL OR l.status->>'state' = 'incomplete') DESC, l.started_at DESC LIMIT 1))
WHERE coalesce(stated->>'request', id) = @request::text;

-- name: Keep :exec
UPDATE cases SET kept = @kept, kept_key = @kept_key WHERE id = @id;

-- name: DropKept :exec
-- When a request ends, its saved subject is dropped and its dry runs expire, since both hold personal data.
UPDATE cases SET kept = NULL, kept_key = NULL, key_expires_at = CASE WHEN key_expires_at > now() THEN now() ELSE key_expires_at END
WHERE id = ANY(@ids::text[]);

-- name: OpenCases :many
-- Leaves out a recheck's cases that have no run yet, because a recheck starts them only after it has read every store.
SELECT id FROM cases WHERE closed_at IS NULL AND (recheck_of = '' OR runs <> '{}');

-- name: Extend :execrows
UPDATE cases SET stated = stated || @stated::jsonb WHERE coalesce(stated->>'request', id) = @request::text AND stated->'extension' IS NULL;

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
    WHERE u.case_id = @erased AND t.digest = ANY(ARRAY(SELECT o.digest FROM terms o WHERE o.case_id = @erased))
        AND (u.role = t.role AND u.role IN ('id', 'email') OR t.role = 'scope'));
