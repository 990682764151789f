from datetime import date

import pytest

from sketchsql.context import Context
from sketchsql.data.source import open_script

SHOP = """
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, first_name TEXT, last_name TEXT, country TEXT, city TEXT, sex TEXT,
    birth_date DATE,
    zip_code TEXT, password TEXT
);
INSERT INTO customers VALUES
    (1, 'José', 'Núñez', 'France', 'New York', 'M', '1990-01-02', '01234', 'hunter2'),
    (2, 'Ann', 'O''Brien', 'USA', 'new york ', 'F', '1985-03-04', '94107', 'swordfish'),
    (3, 'Mary Jane', 'Lee', 'U.S.A.', 'São Paulo', 'F', '1970-05-06', '94107', 'letmein'),
    (4, 'Ann', 'Smith', 'United States', 'Manchester', 'F', '2001-07-08', '10001', 'qwerty'),
    (7, 'Tom', 'Lee', 'Japan', 'Paris', 'M', '1999-09-10', '10002', 'abc123');
CREATE TABLE products (
    id INTEGER PRIMARY KEY, product_name TEXT, category TEXT, rating REAL, discount REAL, markup REAL,
    launch_year INTEGER, grade TEXT
);
INSERT INTO products VALUES
    (1, 'The Blue Teapot', 'Kitchen', 4.5, 0.1, 10, 2014, 'A'),
    (2, 'C++ Primer', 'Books', 3.5, 0.25, 35, 2019, 'A-'),
    (3, 'C Primer', 'Books', 4.0, 0, 20, 2014, 'A+'),
    (4, 'Crème Brûlée Torch', 'Home & Garden', 2.5, 0.5, 50, 2020, 'B');
CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT, manager_id INTEGER REFERENCES employees);
INSERT INTO employees VALUES (1, 'Priya Raman', NULL), (2, 'Ann Ali', 1), (3, 'Anna Li', 1);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, product_id INTEGER REFERENCES products,
    employee_id INTEGER REFERENCES employees, status TEXT, ship_date DATE, amount REAL
);
INSERT INTO orders VALUES
    (1, 1, 1, 2, 'cancelled', '2024-01-05', 12.5), (2, 2, 2, 2, 'PEND', '2024-02-05', 30),
    (3, 2, 3, 3, 'not invoiced', '2024-03-05', 8), (4, 3, 1, 3, 'Cancelled', '2024-04-05', 12.5);
"""


@pytest.fixture(scope="session")
def today():
    return date(2024, 6, 12)  # a Wednesday


@pytest.fixture(scope="session")
def shop_script():
    return SHOP


@pytest.fixture(scope="session")
def shop():
    return Context(open_script("shop", SHOP))


@pytest.fixture(scope="session")
def link(shop, today):
    return lambda question: shop.linker.link(question, today)


@pytest.fixture(scope="session")
def found(link):
    """The candidates of one kind, by their words."""

    def candidates(question, kind):
        linking = link(question)
        return {
            question[linking.tokens[c.start].start : linking.tokens[c.end - 1].end]: c
            for c in linking.candidates
            if c.kind is kind
        }

    return candidates
