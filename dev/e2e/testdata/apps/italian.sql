-- Italian names. Her memories have no foreign key, and an invoice is known by its amount and its date.
CREATE TABLE clienti (id int PRIMARY KEY, nome text, cognome text, posta text UNIQUE, citta text);
CREATE TABLE fatture (id int PRIMARY KEY, cliente int REFERENCES clienti, importo int, emessa date, indirizzo text);
CREATE TABLE ricordi (id int PRIMARY KEY, cliente int, testo text);
CREATE TABLE appunti (id int PRIMARY KEY, titolare int, testo text);
CREATE TABLE domande (id int PRIMARY KEY, domanda text, risposta text);
INSERT INTO clienti VALUES (1, 'Tobin', 'Marsh', 'tobin@m.example', 'Bari'), (2, 'Ilsa', 'Varnhagen', 'ilsa@v.example', 'Pisa');
INSERT INTO fatture VALUES (11, 2, 120, '2026-01-05', 'Via Betulle 12'), (12, 1, 80, '2026-01-06', 'Via Roma 1');
INSERT INTO ricordi VALUES (21, 2, 'Ho il lupus da tre anni.'), (22, 1, 'Ho comprato un kayak.');
INSERT INTO appunti VALUES (31, 2, 'Il mio stipendio è basso.'), (32, 1, 'Suono il fagotto la sera.');
INSERT INTO domande VALUES (41, 'Come si cambia la password?', 'Dalla pagina del profilo.');
-- review redact appunti 31
-- except retained_rows
-- then - clienti 2
-- then ~ fatture (11,,120,2026-01-05,)
-- then - ricordi 21
-- then ~ appunti (31,,)
