-- +goose Up

-- A review queue can hold 200,000 items, so the work that follows a decision needs an index to step over them. An index on state
-- itself would have to be written at every step of every deletion. So an item is on one of four shelves of its case:
--   'ID waiting' and 'ID following' hold the items that wait for a reviewer, or for an item that does;
--   'ID aside' holds following items that have no class, and so are not counted;
--   'ID active' holds all the others.
-- The case's id is part of the value, so that the planner cannot use the primary key instead. It has no statistics on a new case.
ALTER TABLE items ADD shelf text NOT NULL GENERATED ALWAYS AS (
    case_id || ' ' || CASE WHEN state NOT IN ('waiting', 'following') THEN 'active' WHEN class = '' THEN 'aside' ELSE state END) STORED;
CREATE INDEX ON items (shelf, n) INCLUDE (destination);
