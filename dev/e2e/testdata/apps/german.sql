-- German names. A voucher is hers and Tobin has redeemed it, staff write on her request, and a document hangs on her chat.
CREATE TABLE mitarbeiter (nr int PRIMARY KEY, vorname text, nachname text, mail text);
CREATE TABLE kunden (nr int PRIMARY KEY, anzeigename text, epost text, betreuer int REFERENCES mitarbeiter);
CREATE TABLE anfragen (nr int PRIMARY KEY, kunde int NOT NULL REFERENCES kunden, betreff text, bearbeiter int REFERENCES mitarbeiter);
CREATE TABLE vermerke (nr int PRIMARY KEY, anfrage int REFERENCES anfragen ON DELETE SET NULL, verfasser int NOT NULL REFERENCES mitarbeiter, inhalt text);
CREATE TABLE gutscheine (nr int PRIMARY KEY, kunde int NOT NULL REFERENCES kunden, eingeloest_von int REFERENCES kunden, widmung text);
CREATE TABLE unterlagen (nr int PRIMARY KEY, inhalt text);
CREATE TABLE anfrage_unterlagen (anfrage int REFERENCES anfragen, unterlage int REFERENCES unterlagen, PRIMARY KEY (anfrage, unterlage));
INSERT INTO mitarbeiter VALUES (1, 'Runa', 'Eskildsen', 'runa@q.example'), (2, 'Fenwick', 'Adeyemi', 'fenwick@q.example');
INSERT INTO kunden VALUES (-1, 'Gelöschter Nutzer', NULL, NULL), (1, 'Tobin Marsh', 'tobin@m.example', 2), (2, 'Ilsa Varnhagen', 'ilsa@v.example', 1);
INSERT INTO anfragen VALUES (1, 2, 'Krankmeldung', 1), (2, 1, 'Drucker', 2);
INSERT INTO vermerke VALUES (1, 1, 1, 'Zahlt immer zu spät.'), (2, 2, 2, 'Mag sehr kurze Antworten.');
INSERT INTO gutscheine VALUES (1, 2, 1, 'Für die Fahrt zur Klinik.'), (2, 1, NULL, 'Für das neue Kajak.');
INSERT INTO unterlagen VALUES (1, 'Der Befund lautet auf Lupus.'), (2, 'So wechselt man den Toner.');
INSERT INTO anfrage_unterlagen VALUES (1, 1), (1, 2), (2, 2);
-- review redact vermerke 1
-- review redact gutscheine 1
-- review redact unterlagen 1
-- then - kunden 2
-- then - anfragen 1
-- then - vermerke 1
-- then ~ gutscheine (1,-1,1,"")
-- then - unterlagen 1
-- then - anfrage_unterlagen 1
-- then - anfrage_unterlagen 1
