import pytest

CHOIRS = """
CREATE TABLE towns (town_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL);
CREATE TABLE singers (
    singer_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, age INT, email VARCHAR(20), mentor_id INT,
    FOREIGN KEY (mentor_id) REFERENCES singers (singer_id));
CREATE TABLE choirs (
    choir_id INT PRIMARY KEY, name VARCHAR(20) NOT NULL, town_id INT, budget INT, conductor_id INT,
    FOREIGN KEY (town_id) REFERENCES towns (town_id),
    FOREIGN KEY (conductor_id) REFERENCES singers (singer_id));
CREATE TABLE concerts (
    concert_id INT PRIMARY KEY, choir_id INT, kind VARCHAR(20), tickets INT, held_at DATETIME,
    FOREIGN KEY (choir_id) REFERENCES choirs (choir_id));
CREATE TABLE gifts (choir_id INT, amount INT, FOREIGN KEY (choir_id) REFERENCES choirs (choir_id));
CREATE TABLE tours (
    tour_id INT PRIMARY KEY, start_town_id INT NOT NULL, end_town_id INT NOT NULL,
    FOREIGN KEY (start_town_id) REFERENCES towns (town_id),
    FOREIGN KEY (end_town_id) REFERENCES towns (town_id));
INSERT INTO towns VALUES (1, 'Eastby'), (2, 'Norham'), (3, 'Westle');
INSERT INTO singers VALUES (1, 'Ada', 30, 'a@example.com', NULL);
INSERT INTO singers VALUES
    (2, 'Bo', 30, '', 1), (3, 'Cy', NULL, NULL, 1), (4, 'Di', 45, 'd@example.com', NULL);
INSERT INTO choirs VALUES
    (1, 'Echo', 1, 100, 1), (2, 'Echo', 1, 100, 1), (3, 'Lark', 2, 40, 2), (4, 'Wren', NULL, 7, NULL);
INSERT INTO concerts VALUES
    (1, 1, 'gala', 10, '2025-03-01 00:00:00'), (2, 1, 'gala', 20, '2025-03-31 23:30:00'),
    (3, 1, 'carols', 30, '2025-04-01 00:00:00'), (4, 3, 'gala', 5, '2024-12-31 12:00:00'),
    (5, NULL, 'carols', 0, NULL);
INSERT INTO gifts VALUES (1, 5), (1, 5), (2, 8);
INSERT INTO tours VALUES (1, 1, 2), (2, 1, 2), (3, 2, 3);
"""


@pytest.fixture(scope="session")
def choirs(answering):
    return answering(CHOIRS, read="mysql")
