-- A community in the style of Laravel, with no foreign keys. Ilsa is user 2, and team 2 is not her.
CREATE TABLE migrations (id int PRIMARY KEY, migration text);
CREATE TABLE users (id bigint PRIMARY KEY, name text NOT NULL, email text NOT NULL, password text, current_team_id bigint);
CREATE TABLE password_reset_tokens (email text PRIMARY KEY, token text);
CREATE TABLE sessions (id text PRIMARY KEY, user_id bigint, ip_address text);
CREATE TABLE teams (id bigint PRIMARY KEY, user_id bigint NOT NULL, name text);
CREATE TABLE team_user (id bigint PRIMARY KEY, team_id bigint NOT NULL, user_id bigint NOT NULL, role text);
CREATE TABLE personal_access_tokens (id bigint PRIMARY KEY, tokenable_type text NOT NULL, tokenable_id bigint NOT NULL, name text);
CREATE TABLE recipes (id bigint PRIMARY KEY, user_id bigint NOT NULL, title text);
CREATE TABLE recipe_steps (id bigint PRIMARY KEY, recipe_id bigint NOT NULL, text text);
CREATE TABLE comments (id bigint PRIMARY KEY, recipe_id bigint NOT NULL, user_id bigint NOT NULL, body text, created_at timestamp);
CREATE TABLE follows (id bigint PRIMARY KEY, follower_id bigint NOT NULL, followee_id bigint NOT NULL);
CREATE TABLE payments (id bigint PRIMARY KEY, user_id bigint NOT NULL, amount int NOT NULL, currency text, card_last_four text, paid_at date);
INSERT INTO users VALUES (1, 'Tobin Marsh', 'tobin@m.example', 'x', 2), (2, 'Ilsa Varnhagen', 'ilsa@v.example', 'y', 1);
INSERT INTO password_reset_tokens VALUES ('ilsa@v.example', 't1'), ('tobin@m.example', 't2');
INSERT INTO sessions VALUES ('s1', 2, '203.0.113.2'), ('s2', 1, '203.0.113.1'), ('s3', NULL, '203.0.113.9');
INSERT INTO teams VALUES (1, 2, 'bakers'), (2, 1, 'rowers');
INSERT INTO team_user VALUES (1, 1, 1, 'editor'), (2, 2, 2, 'editor');
INSERT INTO personal_access_tokens VALUES (1, 'App\Models\User', 2, 'phone'), (2, 'App\Models\Team', 2, 'deploy');
INSERT INTO recipes VALUES (1, 2, 'soup for lupus flares'), (2, 1, 'rye bread'), (3, 2, 'honey cake');
INSERT INTO recipe_steps VALUES (1, 1, 'Boil the leeks.'), (2, 2, 'Knead it well.');
INSERT INTO comments VALUES (1, 2, 2, 'I cannot eat rye.', '2026-01-01'), (2, 3, 1, 'Ovens differ a lot.', '2026-01-02');
INSERT INTO follows VALUES (1, 2, 1);
INSERT INTO payments VALUES (1, 2, 900, 'EUR', '4242', '2026-01-05'), (2, 1, 900, 'EUR', '1881', '2026-01-06');
-- review anonymize teams 1
-- review redact recipes 3
-- except retained_rows
-- then - users 2
-- then - password_reset_tokens ilsa@v.example
-- then - sessions s1
-- then ~ teams (1,0,bakers)
-- then - team_user 2
-- then - personal_access_tokens 1
-- then - recipes 1
-- then ~ recipes (3,0,"")
-- then - recipe_steps 1
-- then - comments 1
-- then - follows 1
-- then ~ payments (1,0,900,EUR,,2026-01-05)
