CREATE TABLE orders (customer TEXT, amount INTEGER);
INSERT INTO orders VALUES ('north', 5), ('south', 20), ('north', 7);
