-- name: CreateCase :execrows
INSERT INTO cases (id, wrapped_key, subject, request, idempotency, recheck_of, received_at, started_at, status, config)
VALUES (@id, @wrapped_key, coalesce((SELECT c.subject FROM cases c WHERE c.id = @recheck_of), @subject::uuid),
    @request, @idempotency, @recheck_of, @received_at, @started_at, @status, @config)
ON CONFLICT DO NOTHING;

-- name: CaseFor :one
SELECT id, request FROM cases WHERE idempotency = @idempotency;

-- name: OpenCase :one
SELECT *, coalesce(key_expires_at <= now(), false)::bool AS expired, (txid_snapshot_xmin(txid_current_snapshot()) % 4294967296)::text AS mark FROM cases WHERE id = @id;

-- name: Statuses :many
SELECT status, stated FROM cases
WHERE cardinality(@terms::uuid[]) = 0 OR id IN (SELECT case_id FROM terms WHERE digest = ANY(@terms::uuid[]))
ORDER BY started_at DESC;

-- name: Begin :exec
UPDATE cases SET runs = runs || @run::text, closed_at = NULL,
    stated = CASE WHEN status->>'state' = 'erased_with_exceptions' THEN stated - 'met' ELSE stated END, -- a hold has ended
    status = CASE WHEN closed_at IS NULL THEN status ELSE status - 'why' || '{"state": "running"}' END
WHERE id = @id AND NOT @run::text = ANY(runs);

-- name: Publish :exec
UPDATE cases SET status = @status WHERE id = @id AND closed_at IS NULL;

-- name: Advance :exec
UPDATE cases SET pass = greatest(pass, @pass::int), round = greatest(round, @round::int) WHERE id = @id;

-- name: Census :many
SELECT (CASE WHEN closed_at IS NULL AND id = ANY(@terminated::text[]) THEN 'incomplete' ELSE status->>'state' END)::text AS state,
    ARRAY(SELECT DISTINCT a->>'destination' FROM jsonb_array_elements(status->'attention') a WHERE a->>'code' <> 'manual')::text[] AS failing,
    count(*)::int AS cases,
    (count(*) FILTER (WHERE regexp_replace((status || stated)->>'due_at', 'T[0-9:.]+', 'T24:00:00')::timestamptz <= now()
        AND (closed_at IS NULL OR status->>'state' = 'incomplete'
            OR coalesce(stated->>'followed_by', id) = id AND NOT stated @> '{"met": true}' AND stated->'closure' IS NULL)))::int AS late,
    sum((status->>'pending')::int)::int AS pending
FROM cases GROUP BY 1, 2;

-- name: LockCase :execrows
SELECT 1 FROM cases WHERE id = @id AND wrapped_key IS NOT NULL FOR NO KEY UPDATE;

-- name: Note :one
SELECT sealed FROM notes WHERE case_id = @case_id AND name = @name;

-- name: SetNote :execrows
-- Like LockCase, it holds the case's row, and writes nothing once the key has been destroyed.
INSERT INTO notes (case_id, name, sealed) SELECT id, @name::text, @sealed::bytea FROM cases WHERE id = @case_id AND wrapped_key IS NOT NULL FOR NO KEY UPDATE
ON CONFLICT (case_id, name) DO UPDATE SET sealed = excluded.sealed;

-- name: Revise :exec
WITH revised AS (UPDATE cases SET revision = revision + 1, kind = @kind WHERE id = @id)
INSERT INTO terms (case_id, role, digest) SELECT @id, unnest(@roles::text[]), unnest(@digests::uuid[]) ON CONFLICT DO NOTHING;

-- name: NewTicket :exec
INSERT INTO tickets (id, case_id, sealed) VALUES (@id, @case_id, @sealed);

-- name: Ticket :one
SELECT sealed, outcome FROM tickets WHERE id = @id AND case_id = @case_id;

-- name: Answer :exec
UPDATE tickets SET sealed = NULL, outcome = @outcome WHERE id = @id AND case_id = @case_id AND outcome IS NULL;

-- name: AnnounceConfig :exec
SELECT pg_advisory_lock_shared(hashtextextended(@config::text, 1));

-- name: TakeOver :execrows
-- The lock is free only if no running worker has announced the case's current config.
UPDATE cases SET config = @config WHERE id = @id AND pg_try_advisory_xact_lock(hashtextextended(config, 1));
