package survey_test

import (
	"strings"
	"testing"

	"unrecall/dev/testenv"
)

func TestFrenchNamesAreReadByStructure(t *testing.T) {
	t.Parallel()
	expectEntries(t, `
		CREATE FUNCTION u(int) RETURNS uuid LANGUAGE sql AS 'SELECT md5($1::text)::uuid';
		CREATE TABLE societes (id int PRIMARY KEY, raison_sociale text, courriel text);
		CREATE TABLE utilisateurs (id uuid PRIMARY KEY, societe_id int REFERENCES societes, nom text, prenom text, courriel text, tel text);
		CREATE TABLE courriers (id int PRIMARY KEY, expediteur uuid NOT NULL REFERENCES utilisateurs, destinataire uuid NOT NULL REFERENCES utilisateurs, corps text);
		CREATE TABLE pages (id int PRIMARY KEY, modifie_par uuid REFERENCES utilisateurs, contenu text);
		CREATE TABLE carnet (id int PRIMARY KEY, utilisateur_id uuid REFERENCES utilisateurs, nom text, courriel text);
		CREATE TABLE lettre_info (id int PRIMARY KEY, adresse text);
		CREATE TABLE virements (id int PRIMARY KEY, payeur uuid REFERENCES utilisateurs, beneficiaire uuid REFERENCES utilisateurs, montant numeric(9, 2), le date, motif text);
		CREATE TABLE journal (id int PRIMARY KEY, genre text, cible int, detail text);
		CREATE TABLE avoirs (id int PRIMARY KEY, utilisateur_id uuid REFERENCES utilisateurs, somme numeric, emis date);
		INSERT INTO societes VALUES (1, 'Quayside', 'info@q.example'), (2, 'Millrace', 'info@m.example');
		INSERT INTO utilisateurs VALUES (u(1), 1, 'Varnhagen', 'Ilsa', 'ilsa@v.example', '06 12 34 56 78'), (u(2), 1, 'Marsh', 'Tobin', 'tobin@m.example', NULL);
		INSERT INTO courriers VALUES (1, u(1), u(2), 'Je suis malade ce soir.'); INSERT INTO pages VALUES (1, u(1), 'Le bureau ouvre à neuf heures.');
		INSERT INTO carnet VALUES (1, u(2), 'Ilsa Varnhagen', 'ilsa@v.example'), (2, u(1), 'Oren Blum', 'oren@b.example');
		INSERT INTO lettre_info VALUES (1, 'ilsa@v.example'), (2, 'x@y.example');
		INSERT INTO virements VALUES (1, u(1), u(2), 340, '2026-01-01', 'Pour les trois ruches.');
		INSERT INTO journal VALUES (1, 'courrier', 1, 'lu'), (2, 'virement', 1, 'vu')`,
		"societes shared: true", "utilisateurs owner: [id] identity: {name: [prenom, nom], email: courriel, phone: tel}",
		"courriers owner: [expediteur] refers: [{field: destinataire, as: party}, {field: destinataire, as: about}]",
		"pages shared: true refers: [{field: modifie_par, as: reference, details: [contenu]}]",
		"carnet owner: [utilisateur_id] refers: [{field: courriel, as: about}]", "lettre_info owner: [adresse]",
		"journal source: - {field: cible, of: virements, where: {genre: [virement]}} - {field: cible, of: courriers, where: {genre: [courrier]}}",
		"avoirs shared: true refers: [{field: utilisateur_id, as: reference, details: [somme, emis]}]",
		"virements owner: [payeur] refers: [{field: beneficiaire, as: party}] retain: {fields: [montant, le], ground: tax and accounting law}")
}

func TestSpanishSurnamesAndAVouchersCodeAreKnown(t *testing.T) {
	t.Parallel()
	expectEntries(t, `
		CREATE TABLE socios (id int PRIMARY KEY, nombre text, apellidos text, correo text);
		CREATE TABLE bonos (id int PRIMARY KEY, comprador_id int REFERENCES socios, beneficiario_id int REFERENCES socios, codigo text NOT NULL, saldo numeric(8, 2), caduca date);
		INSERT INTO socios VALUES (1, 'Bruno', 'Castaño Ruiz', 'bruno@c.example'), (2, 'Ilsa', 'Varnhagen', 'ilsa@v.example'), (3, 'Carmen', 'Ortega Gil', 'carmen@o.example');
		INSERT INTO bonos VALUES (1, 2, 3, 'BONO-7KQ2', 35, '2027-06-01'), (2, 1, 2, 'BONO-9XW4', 20, '2027-06-01')`,
		"socios owner: [id] identity: {name: [nombre, apellidos], email: correo}",
		"bonos owner: [comprador_id] refers: [{field: beneficiario_id, as: party}] retain: {fields: [codigo, saldo, caduca], ground: tax and accounting law}")
}

func TestAPresetsFieldWithAddressesAmongOtherNamesGetsNoRole(t *testing.T) {
	t.Parallel()
	address, _ := testenv.Postgres(t, `
		CREATE TABLE users (id int PRIMARY KEY, identifier text);
		CREATE TABLE threads (id int PRIMARY KEY, "userId" int REFERENCES users);
		CREATE TABLE steps (id int PRIMARY KEY, "threadId" int REFERENCES threads, "parentId" int, name text, input text, output text, "showInput" text, "createdAt" text);
		INSERT INTO users VALUES (1, 'ilsa@v.example'), (2, 'tobin@m.example'); INSERT INTO threads VALUES (1, 1), (2, 2);
		INSERT INTO steps (id, "threadId", name, output) VALUES (1, 1, 'ilsa@v.example', 'I keep a few bees.'), (2, 1, 'Assistant', 'They swarm in May.'),
			(3, 2, 'tobin@m.example', 'I row a kayak.')`)
	if text, _ := draft(t, "postgres", address); !strings.Contains(text, "chainlit") || strings.Contains(text, "field: name") {
		t.Error(text)
	}
}

func TestChineseNamesAreReadByStructure(t *testing.T) {
	t.Parallel()
	expectEntries(t, `
		CREATE TABLE 用户 (编号 int PRIMARY KEY, 姓名 text, 城市 text, 邮箱 text, 手机 text);
		CREATE TABLE 会话 (编号 int PRIMARY KEY, 标题 text);
		CREATE TABLE 消息 (编号 int PRIMARY KEY, 会话编号 int, 用户编号 int, 内容 text, 字数 int, 时间 timestamp);
		CREATE TABLE 商品 (编号 int PRIMARY KEY, 名称 text, 价格 numeric(8, 2), 库存 int);
		CREATE TABLE 订单 (编号 int PRIMARY KEY, 买家 int REFERENCES 用户, 商品 int REFERENCES 商品, 金额 int, 日期 date, 地址 text);
		INSERT INTO 用户 VALUES (1, '张伟', '北京', 'zw@a.example', '13800138000'), (2, '王芳', '上海', 'wf@a.example', '13900139000');
		INSERT INTO 会话 VALUES (1, '关于健康问题的一次讨论'); INSERT INTO 商品 VALUES (1, '水壶', 20, 2);
		INSERT INTO 消息 VALUES (1, 1, 1, '我三年前得了红斑狼疮。', 45, now()), (2, 1, 2, '我上周买了一艘皮划艇。', 33, now());
		INSERT INTO 订单 VALUES (1, 1, 1, 4900, '2026-01-01', '北京市朝阳区建国路88号')`,
		"用户 owner: [编号] identity: {name: 姓名, email: 邮箱, phone: 手机}", "商品 shared: true",
		"消息 owner: [用户编号] conversation: 会话编号 order: 时间 joins: {field: 会话编号, of: 会话}",
		"订单 owner: [买家] retain: {fields: [金额, 日期], ground: tax and accounting law}")
}

func TestOwnersWithNoTableOfPeople(t *testing.T) {
	t.Parallel()
	expectEntries(t, `
		CREATE TABLE gespraeche (nr serial PRIMARY KEY, besitzer text, sitzung uuid, inhalt text, modell text);
		INSERT INTO gespraeche (besitzer, sitzung, inhalt, modell) SELECT 'k' || 1001 + n % 3, md5((n % 6)::text)::uuid, 'Das ist ein Satz.', 'gpt-' || n % 2 FROM generate_series(1, 18) n;
		CREATE TABLE fazit (nr int PRIMARY KEY, sitzung uuid, inhalt text); INSERT INTO fazit VALUES (1, md5('1')::uuid, 'Sie sprachen über Bienen.');
		CREATE TABLE ablage (schluessel text PRIMARY KEY, wert text); INSERT INTO ablage VALUES ('k1001_a', 'Mag Bienen sehr gern.'), ('k1002_a', 'Mag Boote sehr gern.');
		CREATE TABLE spuren (nr int PRIMARY KEY, lauf uuid, inhalt text); INSERT INTO spuren SELECT n, md5('x')::uuid, 'Das ist eine Spur.' FROM generate_series(1, 2) n`,
		"gespraeche owner: [besitzer] conversation: sitzung order: nr", "fazit source: {field: sitzung, of: gespraeche, key: sitzung}",
		`ablage owner: [{field: schluessel, pattern: '(?:^|[\W_])(k\d+)'}]`, "spuren")
	expectEntries(t, `CREATE TABLE chats (key text PRIMARY KEY, value text); INSERT INTO chats VALUES ('u_1001_chat1', 'My salary is 52000.');
		CREATE TABLE llm_cache (prompt text PRIMARY KEY); INSERT INTO llm_cache VALUES ('Summarize: I take pills.')`,
		`chats owner: [{field: key, pattern: '(?:^|[\W_])(u_[A-Za-z0-9]+)'}]`, "llm_cache layer: cache")
}

func TestAPatternHoldsNobodysName(t *testing.T) {
	t.Parallel()
	address, _ := testenv.Postgres(t, `
		CREATE TABLE users (id int PRIMARY KEY, name text, email text); INSERT INTO users VALUES (1, 'Ilsa Varnhagen', 'i@v.example'), (2, 'Tobin Marsh', 't@m.example');
		CREATE TABLE ablage (pfad text PRIMARY KEY); INSERT INTO ablage VALUES ('varnhagen/1/a'), ('varnhagen/2/a'), ('buyers/1/a'), ('buyers/2/b')`)
	if text, _ := draft(t, "postgres", address); strings.Contains(text, "varnhagen") || !strings.Contains(text, "owner: [{field: pfad, pattern: '(?:^|[\\W_])buyers/(") {
		t.Error(text)
	}
}
