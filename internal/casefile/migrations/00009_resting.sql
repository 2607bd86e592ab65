-- +goose Up

-- An item rests while it waits for a reviewer, or for an item that does. A queue can hold 200,000 of them, so the work that follows
-- a decision uses this index to step over them. An index on state itself would have to be written at every step of every deletion.
-- The value is the state, or 'aside' for a record that is only next to an item and is not counted.
ALTER TABLE items ADD resting text NOT NULL GENERATED ALWAYS AS (
    CASE WHEN state NOT IN ('waiting', 'following') THEN '' WHEN class = '' THEN 'aside' ELSE state END) STORED;
CREATE INDEX ON items (case_id, resting, n) INCLUDE (destination);
