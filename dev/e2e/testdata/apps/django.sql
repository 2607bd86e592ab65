-- A shop in the style of Django. Ilsa is user 2.
CREATE TABLE django_content_type (id int PRIMARY KEY, app_label text, model text);
CREATE TABLE auth_user (id int PRIMARY KEY, password text NOT NULL, username text NOT NULL, first_name text NOT NULL, last_name text NOT NULL, email text NOT NULL);
CREATE TABLE auth_group (id int PRIMARY KEY, name text);
CREATE TABLE auth_user_groups (id int PRIMARY KEY, user_id int NOT NULL REFERENCES auth_user DEFERRABLE INITIALLY DEFERRED, group_id int NOT NULL REFERENCES auth_group);
CREATE TABLE shop_address (id int PRIMARY KEY, street text);
CREATE TABLE shop_profile (id int PRIMARY KEY, user_id int NOT NULL UNIQUE REFERENCES auth_user, address_id int REFERENCES shop_address, avatar text, bio text);
CREATE TABLE shop_product (id int PRIMARY KEY, name text, price numeric, last_edited_by_id int REFERENCES auth_user, created_by_id int REFERENCES auth_user);
CREATE TABLE shop_order (id int PRIMARY KEY, customer_id int NOT NULL REFERENCES auth_user, number text, total numeric, shipping_address text, phone_number text, gift_message text);
CREATE TABLE shop_orderitem (id int PRIMARY KEY, product_id int NOT NULL REFERENCES shop_product, order_id int NOT NULL REFERENCES shop_order, quantity int);
CREATE TABLE shop_shipment (id int PRIMARY KEY, order_id int NOT NULL REFERENCES shop_order, status text, street text);
CREATE TABLE shop_review (id int PRIMARY KEY, product_id int NOT NULL REFERENCES shop_product, author_id int NOT NULL REFERENCES auth_user, text text, photo text);
CREATE TABLE shop_flag (id int PRIMARY KEY, content_type_id int REFERENCES django_content_type, object_id int, reason text);
INSERT INTO django_content_type VALUES (1, 'auth', 'user'), (2, 'shop', 'product');
INSERT INTO auth_user VALUES (1, 'x', 'tobin', 'Tobin', 'Marsh', 'tobin@m.example'), (2, 'y', 'beekeeper', 'Ilsa', 'Varnhagen', 'ilsa@v.example'), (9, '!', 'deleted', '', '', '');
INSERT INTO auth_group VALUES (1, 'editors'), (2, 'buyers');
INSERT INTO auth_user_groups VALUES (1, 2, 1), (2, 1, 2);
INSERT INTO shop_address VALUES (1, 'Birkenweg 12'), (2, 'Main St 1');
INSERT INTO shop_profile VALUES (1, 2, 1, 'avatars/a.png', 'I keep bees.'), (2, 1, 2, 'avatars/b.png', 'I row.');
INSERT INTO shop_product VALUES (1, 'kettle', 20, NULL, 1), (2, 'teapot', 30, NULL, 1);
INSERT INTO shop_order VALUES (1, 2, 'A-1', 20, 'Birkenweg 12', '030 555 0102', 'Get well'), (2, 1, 'A-2', 30, 'Main St 1', NULL, NULL);
INSERT INTO shop_orderitem VALUES (1, 1, 1, 1), (2, 2, 2, 1);
INSERT INTO shop_shipment VALUES (1, 1, 'sent', 'Birkenweg 12'), (2, 2, 'sent', 'Main St 1');
INSERT INTO shop_review VALUES (1, 2, 2, 'Easy to lift with my lupus.', 'reviews/2026/c.png'), (2, 2, 1, 'It pours well.', 'reviews/2026/d.png');
INSERT INTO shop_flag VALUES (1, 1, 2, 'chargeback'), (2, 2, 2, 'recalled');
-- file avatars/a.png
-- file avatars/b.png
-- file reviews/2026/c.png
-- file reviews/2026/d.png
-- except retained_rows
-- except retained_rows
-- except retained_rows
-- then - file avatars/a.png
-- then - file reviews/2026/c.png
-- then - auth_user 2
-- then - auth_user_groups 1
-- then - shop_profile 1
-- then - shop_address 1
-- then ~ shop_order (1,9,A-1,20,,,)
-- then ~ shop_shipment (1,1,sent,)
-- then - shop_review 1
-- then - shop_flag 1
