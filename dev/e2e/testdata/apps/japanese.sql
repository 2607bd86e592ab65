-- Japanese names, and keys of two fields. Each company numbers its customers from 1, so Ilsa is not the only customer 1.
CREATE TABLE 会社 (番号 int PRIMARY KEY, 名称 text);
CREATE TABLE 顧客 (会社 int REFERENCES 会社, 番号 int, 氏名 text, メール text, PRIMARY KEY (会社, 番号));
CREATE TABLE 会話 (題名 text, 会社 int, 番号 int, 顧客 int NOT NULL, PRIMARY KEY (会社, 番号), FOREIGN KEY (会社, 顧客) REFERENCES 顧客);
CREATE TABLE 記憶 (番号 int PRIMARY KEY, 会社 int, 会話 int, 内容 text);
INSERT INTO 会社 VALUES (1, '北商事'), (2, '南工業');
INSERT INTO 顧客 VALUES (1, 1, '山田花子', 'ilsa@v.example'), (2, 1, '佐藤太郎', 'tobin@m.example'), (2, 2, '鈴木一郎', 'runa@q.example');
INSERT INTO 会話 VALUES ('持病', 1, 1, 1), ('趣味', 2, 1, 1);
INSERT INTO 記憶 VALUES (1, 1, 1, '私は三年前から膠原病です。'), (2, 2, 1, '先週カヤックを買いました。');
-- except no_id
-- then - 顧客 1
-- then - 会話 持病
-- then - 記憶 1
