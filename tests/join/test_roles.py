import pytest

from sketchsql.join.roles import MAX_ROLES_PER_TABLE

FLIGHTS = """
    CREATE TABLE cities (id INTEGER PRIMARY KEY);
    CREATE TABLE airports (id INTEGER PRIMARY KEY, city_id INT REFERENCES cities);
    CREATE TABLE gates (id INTEGER PRIMARY KEY, airport_id INT REFERENCES airports);
    CREATE TABLE flights (id INTEGER PRIMARY KEY,
        source_airport_id INT REFERENCES airports, dest_airport_id INT REFERENCES airports);
"""
STAFF = """
    CREATE TABLE departments (id INTEGER PRIMARY KEY);
    CREATE TABLE employees (id INTEGER PRIMARY KEY,
        reports_to INT REFERENCES employees, department_id INT REFERENCES departments);
    CREATE TABLE sales (id INTEGER PRIMARY KEY, employee_id INT REFERENCES employees);
"""


def roles(schema):
    return {table.name: table.role_of for table in schema.tables if table.role_of}


def test_two_keys_to_one_table_give_two_roles(completed):
    schema = completed(FLIGHTS)
    assert roles(schema) == {"source airport": "airports", "destination airport": "airports"}
    role = schema.table("source airport")
    assert (role.stored_name, role.columns) == ("airports", schema.table("airports").columns)


@pytest.mark.parametrize(
    ("script", "tables", "expected"),
    [
        (FLIGHTS, ["flights", "airports"], {"flights.source_airport_id -> airports.id"}),
        (
            FLIGHTS,
            ["source airport", "destination airport"],
            {
                "flights.source_airport_id -> source airport.id",
                "flights.dest_airport_id -> destination airport.id",
            },
        ),
        (
            FLIGHTS,
            ["source airport", "airports"],
            {"flights.source_airport_id -> source airport.id", "flights.dest_airport_id -> airports.id"},
        ),
        (
            FLIGHTS,
            ["flights", "destination airport", "cities", "gates"],
            {
                "flights.dest_airport_id -> destination airport.id",
                "destination airport.city_id -> cities.id",
                "gates.airport_id -> destination airport.id",
            },
        ),
        (STAFF, ["employees", "manager"], {"employees.reports_to -> manager.id"}),
        (STAFF, ["manager", "departments"], {"manager.department_id -> departments.id"}),
        (
            STAFF,
            ["manager", "departments", "employees"],
            {"employees.reports_to -> manager.id", "employees.department_id -> departments.id"},
        ),
        (
            STAFF,
            ["manager", "sales"],
            {"employees.reports_to -> manager.id", "sales.employee_id -> employees.id"},
        ),
    ],
)
def test_joins_through_roles(graph_of, links, script, tables, expected):
    assert links(graph_of(script).join_tree(tables).keys) == expected


def test_a_key_named_after_its_target_needs_no_role(graph_of, links):
    graph = graph_of("""
        CREATE TABLE users (id INTEGER PRIMARY KEY);
        CREATE TABLE claims (approver_id INT REFERENCES users, user_id INT REFERENCES users);
    """)
    assert graph.roles("users") == ("approver",)
    assert links(graph.role_keys("approver")) == {"claims.approver_id -> approver.id"}
    assert links(graph.join_tree(["claims", "users"]).keys) == {"claims.user_id -> users.id"}


def test_keys_in_both_directions_can_both_be_chosen(graph_of, links):
    graph = graph_of("""
        CREATE TABLE clubs (id INTEGER PRIMARY KEY, captain_id INT REFERENCES players);
        CREATE TABLE players (id INTEGER PRIMARY KEY, club_id INT REFERENCES clubs);
    """)
    assert links(graph.join_tree(["clubs", "players"]).keys) == {"players.club_id -> clubs.id"}
    assert links(graph.join_tree(["clubs", "captain"]).keys) == {"clubs.captain_id -> captain.id"}


def test_a_role_never_takes_the_name_of_a_table(completed):
    schema = completed("""
        CREATE TABLE parents (id INTEGER PRIMARY KEY);
        CREATE TABLE folders (id INTEGER PRIMARY KEY, parent_id INT REFERENCES folders);
    """)
    assert roles(schema) == {"parent folder": "folders"}


def test_audit_columns_share_their_roles(completed):
    audited = "(id INTEGER PRIMARY KEY, created_by INT REFERENCES users, updated_by INT REFERENCES users);"
    script = "CREATE TABLE users (id INTEGER PRIMARY KEY);" + "".join(
        f"CREATE TABLE t{n} {audited}" for n in range(50)
    )
    assert roles(completed(script)) == {"created by": "users", "updated by": "users"}


def test_the_copies_of_a_table_are_bounded(completed):
    places = ", ".join(f"player_{n} INT REFERENCES players" for n in range(22))
    schema = completed(f"CREATE TABLE players (id INTEGER PRIMARY KEY); CREATE TABLE games ({places});")
    assert len(roles(schema)) == MAX_ROLES_PER_TABLE
