-- +goose Up

-- A request is the cases that have one stated->>'request', the id of the first. scope is the digest of a request's scope.
-- kept is what a later case needs of one whose key has gone. It is sealed under kept_key, and both go when the request ends.
ALTER TABLE cases ADD scope uuid, ADD kept bytea, ADD kept_key bytea;
CREATE INDEX ON cases ((coalesce(stated->>'request', id)));
CREATE INDEX ON cases (scope) WHERE scope IS NOT NULL;

-- Until now, which case had taken another up was worked out for each list.
UPDATE cases c SET stated = c.stated || jsonb_build_object('request', p.later, 'followed_by', p.later, 'met', p.met)
FROM (
    SELECT DISTINCT ON (e.id) e.id, l.id AS later, l.status->>'state' IN ('erased', 'erased_with_exceptions') AS met
    FROM (
        SELECT follows AS id, id AS later, '' AS role FROM cases WHERE follows <> ''
        UNION SELECT t.case_id, u.case_id, role FROM terms t JOIN terms u USING (digest, role) WHERE role IN ('id', 'email')
    ) pairs JOIN cases e ON e.id = pairs.id JOIN cases l ON l.id = pairs.later
    WHERE e.status->>'state' IN ('refused', 'cancelled', 'planned', 'nothing_found') AND l.started_at > e.started_at
        AND NOT (e.status->>'state' = 'refused' AND pairs.role = 'id') -- that id may be what was mistyped
        AND (l.follows = e.id OR l.status->>'state' IN ('erased', 'erased_with_exceptions'))
    ORDER BY e.id, met DESC, l.started_at DESC
) p WHERE p.id = c.id;

-- A scope or a recheck that found nothing has left nothing to do.
UPDATE cases SET stated = stated || '{"met": true}' WHERE status->>'state' = 'nothing_found' AND (recheck_of <> '' OR stated ? 'scope');
