-- Names that say nothing: people, their chats and turns, bills, notes with no foreign key, and articles.
CREATE TABLE t1 (c1 int PRIMARY KEY, c2 text, c3 text, c4 text, c5 text);
CREATE TABLE t2 (c1 int PRIMARY KEY, c2 int NOT NULL REFERENCES t1, c3 text);
CREATE TABLE t3 (c1 int PRIMARY KEY, c2 int NOT NULL REFERENCES t2, c3 text, c4 timestamp);
CREATE TABLE t4 (c1 int PRIMARY KEY, c2 int NOT NULL REFERENCES t1, c3 numeric(9, 2), c4 date, c5 text, c6 text);
CREATE TABLE t5 (c1 int PRIMARY KEY, c2 text, c3 int);
CREATE TABLE t6 (c1 int PRIMARY KEY, c2 text);
INSERT INTO t1 VALUES (0, 'Utente', 'Cancellato', NULL, NULL), (1001, 'Ilsa', 'Varnhagen', 'ilsa@v.example', '+44 7700 900461'), (1002, 'Tobin', 'Marsh', 'tobin@m.example', '+44 7700 900123');
INSERT INTO t2 VALUES (1, 1001, 'health'), (2, 1002, 'boats');
INSERT INTO t3 VALUES (1, 2, 'Which kayak is best?', '2026-01-01 10:00'), (2, 1, 'I was told I have lupus.', '2026-01-01 11:00'), (3, 1, 'Since when is that?', '2026-01-01 11:01');
INSERT INTO t4 VALUES (1, 1001, 49.90, '2026-01-05', 'F-2026-001', 'Birkenweg 12'), (2, 1002, 9.00, '2026-01-06', 'F-2026-002', 'Main St 1');
INSERT INTO t5 VALUES (1, 'She keeps bees in Zennorwick.', 1001), (2, 'He rows on Sundays.', 1002);
INSERT INTO t6 VALUES (1, 'The office opens at nine.');
-- except retained_rows
-- then - t1 1001
-- then - t2 1
-- then - t3 2
-- then - t3 3
-- then ~ t4 (1,0,49.90,2026-01-05,F-2026-001,)
-- then - t5 1
