-- +goose Up

-- Every decision reports how many items still wait, and must not count 200,000 of them to know. The sum of a shelf's rows here is
-- the number of items on that shelf of waiting or following items. A trigger keeps it true, whichever statement moves an item.
CREATE TABLE queue_counts (
    shelf       text NOT NULL,
    destination text NOT NULL,
    items       integer NOT NULL
);
CREATE INDEX ON queue_counts (shelf);

-- The function merges a shelf's rows, but skips any that another transaction has locked. So it never waits, and cannot deadlock.
-- +goose StatementBegin
CREATE FUNCTION count_queue() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    moves queue_counts[] := ARRAY(
        SELECT (shelf, destination, -count(*))::queue_counts FROM was WHERE state IN ('waiting', 'following') AND class <> '' GROUP BY shelf, destination);
BEGIN
    IF TG_OP = 'UPDATE' THEN
        moves := moves || ARRAY(
            SELECT (shelf, destination, count(*))::queue_counts FROM is_now WHERE state IN ('waiting', 'following') AND class <> '' GROUP BY shelf, destination);
    END IF;
    IF cardinality(moves) > 0 THEN
        WITH merged AS (
            DELETE FROM queue_counts WHERE ctid = ANY(ARRAY(
                SELECT ctid FROM queue_counts WHERE shelf = ANY(ARRAY(SELECT shelf FROM unnest(moves))) FOR UPDATE SKIP LOCKED))
            RETURNING *
        )
        INSERT INTO queue_counts SELECT shelf, destination, sum(items) FROM (SELECT * FROM merged UNION ALL SELECT * FROM unnest(moves)) changes
        GROUP BY shelf, destination HAVING sum(items) <> 0;
    END IF;
    RETURN NULL;
END
$$;
-- +goose StatementEnd

-- An item is always inserted as 'found', so inserts need no trigger.
CREATE TRIGGER count_updated AFTER UPDATE ON items REFERENCING OLD TABLE AS was NEW TABLE AS is_now
    FOR EACH STATEMENT EXECUTE FUNCTION count_queue();
CREATE TRIGGER count_deleted AFTER DELETE ON items REFERENCING OLD TABLE AS was
    FOR EACH STATEMENT EXECUTE FUNCTION count_queue();

INSERT INTO queue_counts SELECT shelf, destination, count(*) FROM items WHERE state IN ('waiting', 'following') AND class <> '' GROUP BY 1, 2;
