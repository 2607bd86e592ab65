-- No foreign keys: ids are inside keys, paths and JSON in a JSON string. u_1001_b and u_10011 are other people.
CREATE TABLE yonghu (bianhao text PRIMARY KEY, xingming text, youxiang text);
CREATE TABLE duihua (jian text PRIMARY KEY, zhi text);
CREATE TABLE wendang (kongjian text, bianhao text, mingcheng text, neirong text, PRIMARY KEY (kongjian, bianhao));
CREATE TABLE pianduan (xuhao int PRIMARY KEY, kongjian text, laiyuan text, neirong text);
CREATE TABLE zhuangtai (xuhao int PRIMARY KEY, shuju jsonb);
INSERT INTO yonghu VALUES ('u_1001', 'Ilsa Varnhagen', 'ilsa@v.example'), ('u_1001_b', 'Tobin Marsh', 'tobin@m.example'), ('u_10011', 'Runa Eskildsen', 'runa@q.example');
INSERT INTO duihua VALUES ('u_1001_chat1', 'My salary is 52000.'), ('u_1001_b_chat1', 'I bought a kayak.'), ('u_10011_chat1', 'I bake rye bread.');
INSERT INTO wendang VALUES ('a', 'doc-' || md5('1'), 'u_1001_notes.txt', 'I keep bees in Zennorwick.'), ('b', 'doc-' || md5('1'), 'u_10011_notes.txt', 'My greyhound is called Pilcrow.');
INSERT INTO pianduan VALUES (1, 'a', 'doc-' || md5('1'), 'Bees are kept there.'), (2, 'b', 'doc-' || md5('1'), 'A dog has a name.');
INSERT INTO zhuangtai VALUES (1, '{"nei": "{\"shui\": \"u_1001\", \"hua\": \"Takes pills for lupus.\"}"}'), (2, '{"nei": "{\"shui\": \"u_10011\", \"hua\": \"Plays the bassoon well.\"}"}');
-- file buyers/u_1001/scan.png
-- file buyers/u_10011/scan.png
-- then - yonghu u_1001
-- then - duihua u_1001_chat1
-- then - wendang a
-- then - pianduan 1
-- then - zhuangtai 1
-- then - file buyers/u_1001/scan.png
