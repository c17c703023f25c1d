CREATE TABLE orders (customer TEXT, amount INTEGER);
INSERT INTO orders VALUES ('west', 4), ('east', 1), ('east', 3);
