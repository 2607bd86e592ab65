-- A statement that changes an item's state is given the allowed earlier states, from the table in package plan.
-- Comparing with case_id || '' stops the planner from using the primary key, which would read the whole case for each
-- row.
-- Nested loops are turned off (see Open), so a join reads the whole of each side unless that side has a condition of its own. That is
-- why some joins repeat theirs as = ANY(ARRAY(...)). TestNoStepReadsALongQueueThatItDoesNotNeed checks it.

-- name: Items :many
-- Active items are asked for as a range of the index on shelf and n, which leaves the planner no other index to choose.
SELECT n, destination, collection, layer, ref, version, expected, pass, seen, intended, reused, rebuilt,
    state, class, action, findings, why, lead, parents, targets, round, decision, decided_by, authenticated, accept_risk, empty, refusal, facts, echoes,
    (wording IS NOT NULL)::bool AS reworded, (CASE WHEN @bodies::bool THEN body END)::bytea AS body
FROM items i WHERE CASE WHEN @active::bool THEN (i.shelf, i.n) > (@case_id::text || ' active', @after::int) AND i.shelf <= @case_id::text || ' active'
        ELSE i.case_id = @case_id::text AND i.n > @after::int END
    AND (@destination::text = '' OR i.destination = @destination) AND (@collection::text = '' OR i.collection = @collection)
    AND (@layer::text = '' OR i.layer::text = @layer) AND (@states::text[] IS NULL OR i.state = ANY(@states))
    AND (@numbers::int[] IS NULL OR i.n = ANY(@numbers)) AND (NOT @listed::bool OR i.class <> '')
    AND (NOT @staying::bool OR i.action <> 'delete')
    AND (@since::text = '' OR age(i.xmin) <= age(nullif(@since::text, '')::xid))
    AND (NOT @newest::bool OR i.n = (
        SELECT v.n FROM items v WHERE v.ref = i.ref AND v.case_id || '' = i.case_id ORDER BY v.seen DESC, v.n DESC LIMIT 1))
ORDER BY CASE WHEN @active::bool THEN i.shelf END, i.n LIMIT @most::int;

-- name: Unsettled :many
SELECT n FROM items WHERE case_id = @case_id AND (state NOT IN ('done', 'gone') OR action <> 'delete' OR findings & @findings::bigint <> 0) ORDER BY n;

-- name: SaveHits :exec
-- A finished rewrite that changed only the vector leaves the version as it was. Finding that version again does not
-- reopen it.
WITH sent AS (
    SELECT unnest(@refs::uuid[]) AS ref, unnest(@versions::uuid[]) AS version, unnest(@facts::bytea[]) AS facts,
        unnest(@bodies::bytea[]) AS body, unnest(@matched::bool[]) AS matched, generate_subscripts(@matched::bool[], 1) AS place
), hit AS (
    SELECT sent.*, (SELECT i.n FROM items i WHERE i.ref = sent.ref AND i.version = sent.version AND i.case_id || '' = @case_id::text) AS known
    FROM sent
), known AS (
    UPDATE items i SET seen = @pass::int, reused = false, body = coalesce(hit.body, i.body),
        facts = CASE WHEN i.state = 'done' AND i.action <> 'delete' THEN i.facts ELSE hit.facts END,
        state = CASE WHEN i.state = ANY(@reopen::text[])
            AND (i.state <> 'done' OR i.action = 'delete' OR i.version <> i.expected OR hit.matched AND i.action NOT IN ('retain', 'shell'))
            THEN 'found' ELSE i.state END
    FROM hit WHERE i.case_id = @case_id::text AND i.n = hit.known AND i.n = ANY(ARRAY(SELECT known FROM hit))
), added AS (
    INSERT INTO items (case_id, n, destination, collection, layer, ref, version, pass, seen, state, facts, body, rebuilt)
    SELECT @case_id::text, (SELECT last_item FROM cases WHERE id = @case_id::text) + row_number() OVER (ORDER BY place),
        @destination::text, @collection::text, @layer::text, hit.ref, hit.version, @pass::int, @pass::int, 'found', hit.facts, hit.body,
        coalesce((SELECT true FROM items o WHERE o.ref = hit.ref AND o.expected = hit.version AND o.intended
            AND (o.case_id = @case_id::text OR o.findings & @derived::bigint <> 0) LIMIT 1), false)
    FROM hit WHERE hit.known IS NULL RETURNING n
)
UPDATE cases SET last_item = last_item + (SELECT count(*) FROM added) WHERE id = @case_id::text;

-- name: SaveVerdicts :exec
-- Many items have the same verdict, so each verdict is sent once, with its place in the list as n.
WITH sent AS (
    SELECT unnest(@numbers::int[]) AS n, unnest(@was::text[]) AS was, unnest(@wordings::bytea[]) AS wording, unnest(@places::int[]) AS place
)
UPDATE items SET state = u.state, class = u.class, action = u.action, findings = u.findings, lead = u.lead, round = u.round,
    why = coalesce(u.why, '{}'), parents = coalesce(u.parents, '{}'), targets = coalesce(u.targets, '{}'),
    decision = u.decision, decided_by = u.decided_by, authenticated = u.authenticated, accept_risk = u.accept_risk,
    empty = u.empty, refusal = u.refusal, wording = CASE WHEN u.decision <> '' THEN coalesce(sent.wording, items.wording) END
FROM sent JOIN jsonb_populate_recordset(NULL::items, @verdicts::jsonb) u ON u.n = sent.place
WHERE items.case_id = @case_id AND items.n = sent.n AND items.n BETWEEN @first::int AND @last::int AND items.state = sent.was;

-- name: Wording :one
SELECT wording FROM items WHERE case_id = @case_id AND n = @n;

-- name: InManifest :many
SELECT ref FROM items WHERE ref = ANY(@refs::uuid[]) AND case_id || '' = @case_id::text;

-- name: Deleting :many
SELECT ref FROM items WHERE ref = ANY(@refs::uuid[]) AND intended AND action = 'delete';

-- name: Followers :many
SELECT n, lead FROM items WHERE shelf IN (@case_id::text || ' following', @case_id::text || ' aside');

-- name: WaitingNumbers :many
SELECT n FROM items WHERE shelf = @case_id::text || ' waiting' ORDER BY n;

-- name: LockRecords :exec
-- Every worker takes the locks in the same order, which prevents deadlocks.
SELECT pg_advisory_xact_lock(hashtextextended(ref::text, 0)) FROM (SELECT unnest(@refs::uuid[]) AS ref ORDER BY 1) sorted;

-- name: Intend :many
UPDATE items SET intended = true, action = 'delete', state = 'ready'
WHERE case_id = @case_id AND n = ANY(@numbers::int[]) AND state = ANY(@before::text[]) RETURNING n;

-- name: IntendRewrites :many
WITH sent AS (
    SELECT unnest(@numbers::int[]) AS n, unnest(@refs::uuid[]) AS ref, unnest(@before::uuid[]) AS before, unnest(@expected::uuid[]) AS expected, unnest(@facts::bytea[]) AS facts
), landed AS (
    UPDATE items o SET state = 'done' FROM sent WHERE o.ref = ANY(@refs::uuid[]) AND o.ref = sent.ref AND o.expected = sent.before AND o.version <> o.expected
        AND o.case_id <> @case_id AND o.intended AND o.state = 'ready' AND o.action <> 'delete' AND o.facts IS NOT NULL
)
UPDATE items SET intended = true, expected = sent.expected, facts = sent.facts FROM sent
WHERE items.case_id = @case_id AND items.n = ANY(@numbers::int[]) AND items.n = sent.n AND items.state = 'ready' AND items.facts IS NOT NULL RETURNING items.n;

-- name: Finish :exec
WITH sent AS (SELECT unnest(@numbers::int[]) AS n, unnest(@refusals::text[]) AS refusal, unnest(@intended::bool[]) AS intended,
    unnest(@decided::bool[]) AS decided)
UPDATE items SET state = @state, refusal = sent.refusal, intended = sent.intended,
    decision = CASE WHEN decided THEN decision ELSE '' END, empty = empty AND decided
FROM sent
WHERE case_id = @case_id AND items.n = ANY(@numbers::int[]) AND items.n = sent.n AND items.state = ANY(@before::text[]);

-- name: Bounce :exec
UPDATE items SET state = 'found', action = '', intended = false,
    decision = '', decided_by = '', authenticated = false, accept_risk = false, empty = false, wording = NULL,
    refusal = CASE WHEN n = @n THEN @reason::text ELSE '' END
WHERE shelf = @case_id::text || ' active' AND state = ANY(@before::text[]) AND (n = @n OR lead = @n);

-- name: Reopen :exec
UPDATE items SET state = 'found' WHERE items.case_id = @case_id AND items.state = ANY(@before::text[]) AND items.n = ANY(@numbers::int[] || ARRAY(
    SELECT d.n FROM items d WHERE d.ref = ANY(@refs::uuid[]) AND d.case_id || '' = @case_id::text AND d.action = 'delete' AND NOT d.reused));

-- name: MarkReused :exec
UPDATE items SET reused = true WHERE case_id = @case_id AND n = ANY(@numbers::int[]);

-- name: Adopt :exec
UPDATE items SET version = @version WHERE items.case_id = @case_id AND items.n = @n
    AND NOT EXISTS (SELECT FROM items o WHERE o.ref = items.ref AND o.version = @version AND o.case_id || '' = items.case_id);

-- name: MarkRebuilt :exec
UPDATE items SET rebuilt = true WHERE case_id = @case_id AND n = ANY(@numbers::int[]);
