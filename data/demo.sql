-- An invented shop that sells outdoor gear. The rows are generated, and the same on every machine.

CREATE TABLE cities (
    city_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    country TEXT NOT NULL
);
CREATE TABLE customers (
    customer_id INTEGER PRIMARY KEY,
    first_name TEXT NOT NULL,
    last_name TEXT NOT NULL,
    email TEXT,
    city_id INTEGER REFERENCES cities,
    signup_date DATE NOT NULL,
    is_member BOOLEAN NOT NULL
);
CREATE TABLE employees (
    employee_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    job_title TEXT NOT NULL,
    salary DECIMAL(10, 2) NOT NULL,
    hire_date DATE NOT NULL,
    manager_id INTEGER REFERENCES employees
);
CREATE TABLE categories (
    category_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);
CREATE TABLE products (
    product_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    category_id INTEGER NOT NULL REFERENCES categories,
    price DECIMAL(10, 2) NOT NULL,
    weight_kg REAL,
    stock INTEGER NOT NULL
);
CREATE TABLE orders (
    order_id INTEGER PRIMARY KEY,
    customer_id INTEGER NOT NULL REFERENCES customers,
    employee_id INTEGER REFERENCES employees,
    ordered_at TIMESTAMP NOT NULL,
    shipped_date DATE,
    status TEXT NOT NULL,
    total DECIMAL(10, 2) NOT NULL
);
CREATE TABLE order_items (
    order_id INTEGER NOT NULL REFERENCES orders,
    product_id INTEGER NOT NULL REFERENCES products,
    quantity INTEGER NOT NULL,
    unit_price DECIMAL(10, 2) NOT NULL,
    PRIMARY KEY (order_id, product_id)
);
CREATE TABLE warehouses (
    warehouse_id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    capacity INTEGER NOT NULL
);
CREATE TABLE transfers (
    transfer_id INTEGER PRIMARY KEY,
    product_id INTEGER NOT NULL REFERENCES products,
    origin_warehouse_id INTEGER NOT NULL REFERENCES warehouses,
    destination_warehouse_id INTEGER NOT NULL REFERENCES warehouses,
    units INTEGER NOT NULL,
    transfer_date DATE NOT NULL
);

INSERT INTO cities (name, country) VALUES
    ('Denver', 'United States'), ('Seattle', 'United States'), ('New York', 'United States'),
    ('Vancouver', 'Canada'), ('Montréal', 'Canada'), ('London', 'United Kingdom'),
    ('Edinburgh', 'United Kingdom'), ('Berlin', 'Germany'), ('Munich', 'Germany'), ('Lyon', 'France'),
    ('Oslo', 'Norway');
INSERT INTO employees (name, job_title, salary, hire_date, manager_id) VALUES
    ('Ingrid Solberg', 'Director', 112000, '2019-03-04', NULL),
    ('Tomás Rivera', 'Sales Manager', 78500, '2020-06-15', 1),
    ('Amara Okafor', 'Warehouse Manager', 71000, '2021-01-11', 1),
    ('Felix Brandt', 'Sales Assistant', 44200, '2022-09-01', 2),
    ('Mei Tanaka', 'Sales Assistant', 46800, '2023-02-20', 2),
    ('Owen Pryce', 'Sales Assistant', 41500, '2023-11-06', 2),
    ('Leila Haddad', 'Packer', 36900, '2024-04-08', 3),
    ('Jonas Lind', 'Driver', 39400, '2025-08-18', 3);
INSERT INTO categories (name) VALUES
    ('Tents'), ('Sleeping Bags'), ('Backpacks'), ('Clothing'), ('Cooking'), ('Lighting');
INSERT INTO products (name, category_id, price, weight_kg, stock) VALUES
    ('Ridge Tent', 1, 289.00, 2.4, 18), ('Family Dome', 1, 459.00, 7.8, 6), ('Solo Bivy', 1, 149.50, 0.7, 0),
    ('Summer Quilt', 2, 119.00, 0.6, 31), ('Arctic Mummy', 2, 339.00, 1.9, 9), ('Silk Liner', 2, 44.90, NULL, 54),
    ('Daypack', 3, 59.90, 0.5, 72), ('Trekker 65', 3, 219.00, 2.1, 14), ('Dry Sack', 3, 19.50, NULL, 120),
    ('Rain Jacket', 4, 169.00, 0.4, 40), ('Merino Socks', 4, 17.90, 0.1, 210), ('Fleece Hoodie', 4, 74.00, 0.5, 0),
    ('Pocket Stove', 5, 49.00, 0.1, 37), ('Titanium Pot', 5, 38.50, 0.2, 26), ('Water Filter', 5, 64.00, NULL, 45),
    ('Headlamp', 6, 34.90, 0.1, 88), ('Solar Lantern', 6, 27.00, 0.3, 23), ('Storm Torch', 6, 82.00, 0.4, 12);
INSERT INTO warehouses (name, capacity) VALUES
    ('Harbour Depot', 5000), ('Hillside Depot', 1800), ('Airport Hub', 3200);

-- Three numbers that look random for each n, from the minimal standard generator.
CREATE TEMP TABLE dice AS
WITH RECURSIVE rolls (n, a) AS (
    SELECT 1, 20240101 UNION ALL SELECT n + 1, a * 48271 % 2147483647 FROM rolls WHERE n < 240
)
SELECT n, a, a * 16807 % 2147483647 AS b, a * 69621 % 2147483647 AS c FROM rolls;

WITH people (first_name, last_name) AS (VALUES
    ('Alice', 'Moreau'), ('Ben', 'Carter'), ('Chloé', 'Dubois'), ('Daniel', 'Kim'), ('Elena', 'Petrova'),
    ('Farid', 'Nasser'), ('Grace', 'O''Neill'), ('Hugo', 'Schmidt'), ('Isla', 'Campbell'), ('Jamal', 'Wright'),
    ('Karin', 'Berg'), ('Liam', 'Murphy'), ('Maya', 'Patel'), ('Noah', 'Fischer'), ('Olivia', 'Santos'),
    ('Pedro', 'Alvarez'), ('Quinn', 'Foster'), ('Rosa', 'Bianchi'), ('Sam', 'Nguyen'), ('Tara', 'Singh'),
    ('Uma', 'Larsen'), ('Victor', 'Müller'), ('Wendy', 'Chen'), ('Xavier', 'Roy'), ('Yara', 'Costa'),
    ('Zoe', 'Carter'), ('Anders', 'Holm'), ('Bianca', 'Weber'), ('Caleb', 'Stone'), ('Dina', 'Levi')
)
INSERT INTO customers
SELECT n, first_name, last_name,
    CASE WHEN a % 6 > 0 THEN 'customer' || n || '@example.com' END,
    CASE WHEN n % 14 > 0 THEN 1 + b % 11 END,
    date('2023-10-01', '+' || (n * n) || ' days'),
    c % 5 < 2
FROM (SELECT row_number() OVER () AS n, * FROM people) JOIN dice USING (n);

-- Only those who have signed up can order, and the last three never have. Web orders have no employee.
INSERT INTO orders
SELECT n,
    1 + a % min(27, (SELECT count(*) FROM customers WHERE signup_date <= day)),
    CASE WHEN b % 4 > 0 THEN 4 + c % 3 END,
    datetime(day, '+' || (480 + b % 780) || ' minutes'),
    CASE WHEN status IN ('delivered', 'returned', 'shipped') THEN date(day, '+' || (1 + c % 5) || ' days') END,
    status,
    0
FROM (
    SELECT *, date('2024-01-02', '+' || (n * 1090 / 240 - a % 4) || ' days') AS day,
        CASE WHEN n > 237 THEN 'pending' WHEN n > 233 THEN 'shipped' WHEN c % 17 = 0 THEN 'cancelled'
            WHEN c % 19 = 0 THEN 'returned' ELSE 'delivered' END AS status
    FROM dice
);

-- Prices were a tenth lower in 2024, and the last product has never sold.
INSERT INTO order_items
SELECT order_id, product_id, CASE WHEN price < 60 THEN 1 + (c / 7 + line) % 4 ELSE 1 END,
    round(price * CASE WHEN ordered_at < '2025' THEN 0.9 ELSE 1 END, 2)
FROM orders
JOIN dice ON n = order_id
JOIN (SELECT 0 AS line UNION SELECT 1 UNION SELECT 2) ON line <= a / 11 % 3
JOIN products ON product_id = 1 + (b / 13 + line * (1 + c % 7)) % 17;
UPDATE orders SET total = (
    SELECT round(sum(quantity * unit_price), 2) FROM order_items WHERE order_id = orders.order_id
);

INSERT INTO transfers
SELECT n, 1 + a % 18, 1 + b % 3, 1 + (b + 1 + c % 2) % 3, 5 * (1 + c % 12),
    date('2024-01-01', '+' || (n * 27 - a % 9) || ' days')
FROM dice WHERE n <= 40;
