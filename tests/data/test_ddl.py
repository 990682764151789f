"""Schemas from .sql files."""

import pytest

from sketchsql.data.errors import QueryFailed, SourceError
from sketchsql.data.schema import ColumnType, ForeignKey
from sketchsql.data.source import open_source

SCRIPTS = {
    "postgres": r"""
\connect shop
CREATE DOMAIN public.cents AS integer;
CREATE FUNCTION f() RETURNS int AS $$ BEGIN
CREATE TABLE decoy (n int); END $$ LANGUAGE plpgsql;
CREATE TABLE public.Staff (id bigserial, pay public.cents, hired date DEFAULT 'a;b', boss integer);
COPY public.staff (id) FROM stdin;
it's; CREATE TABLE decoy (n int);
\.
ALTER TABLE ONLY public.staff ADD CONSTRAINT pk PRIMARY KEY (id);
ALTER TABLE ONLY public.staff ADD CONSTRAINT fk FOREIGN KEY (boss) REFERENCES public.staff(id) NOT VALID;
ALTER TABLE public.staff OWNER TO admin;
""",
    "mysql": r"""
DROP TABLE IF EXISTS `staff`;
/*!40101 SET character_set_client = utf8 */;
CREATE TABLE `staff` (`id` int unsigned NOT NULL AUTO_INCREMENT, `pay` decimal(9,2), `hired` date, `boss` int,
  PRIMARY KEY (`id`), KEY `k` (`boss`), CONSTRAINT `fk` FOREIGN KEY (`boss`) REFERENCES `staff` (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4;
INSERT INTO `staff` VALUES ('it\'s; CREATE TABLE decoy (n int);');
""",
    "tsql": """
CREATE TABLE [dbo].[staff]([id] [int] IDENTITY(1,1) NOT NULL, [pay] [money], [hired] [date], [boss] [int],
 CONSTRAINT [pk] PRIMARY KEY CLUSTERED ([id] ASC) WITH (PAD_INDEX = OFF) ON [PRIMARY]) ON [PRIMARY]
GO
ALTER TABLE [dbo].[staff] WITH CHECK ADD CONSTRAINT [fk] FOREIGN KEY([boss]) REFERENCES [dbo].[staff] ([id])
GO
""",
    "oracle": """
CREATE TABLE "staff" ("id" NUMBER(9) PRIMARY KEY, "pay" NUMBER(9,2), "hired" DATE, "old" VARCHAR2(9 BYTE),
  "boss" NUMBER REFERENCES "staff") PCTFREE 10 STORAGE(INITIAL 65536) TABLESPACE users;
ALTER TABLE "staff" DROP COLUMN "old";
""",
    "sqlite": """
CREATE TABLE people (id INTEGER, pay REAL, -- isn't always known
  PRIMARY KEY (id));
DROP TABLE people;
CREATE TABLE staff (id INTEGER, pay REAL, hired DATE, boss INT, PRIMARY KEY (id)
  FOREIGN KEY (boss) REFERENCES staff) WITHOUT ROWID;
""",
}


@pytest.fixture
def read(tmp_path):
    def read(script, hidden=frozenset()):
        (tmp_path / "schema.sql").write_text(script)
        return open_source(tmp_path / "schema.sql", hidden)

    return read


@pytest.mark.parametrize("dialect", SCRIPTS)
def test_the_same_schema_in_each_dialect(read, dialect):
    database = read(SCRIPTS[dialect])
    [staff] = database.schema.tables
    assert (database.dialect, database.notes, staff.name, staff.primary_key) == (
        dialect,
        (),
        "staff",
        ("id",),
    )
    assert [(c.name, c.type) for c in staff.columns] == [
        ("id", "number"),
        ("pay", "number"),
        ("hired", "date"),
        ("boss", "number"),
    ]
    assert database.schema.foreign_keys == (ForeignKey("staff", ("boss",), "staff", ("id",)),)


def test_nothing_runs_on_a_schema(read):
    database = read("CREATE TABLE t (n INT)")
    assert not database.has_rows
    with pytest.raises(QueryFailed, match="no rows"):
        database.run("SELECT 1")


def test_views_namespaces_and_unique_indexes(read):
    script = """
        CREATE TABLE t (a TEXT, b DATE, pay INT); CREATE UNIQUE INDEX i ON t (a); CREATE TABLE old.t (c INT);
        CREATE VIEW days AS SELECT b AS day, count(*) AS n FROM t GROUP BY b;
        CREATE VIEW everything AS SELECT * FROM t;
        CREATE VIEW indirect AS SELECT a FROM everything;
    """
    schema = read(script).schema
    assert [column.type for column in schema.table("days").columns] == [ColumnType.DATE, ColumnType.NUMBER]
    assert [column.name for column in schema.table("everything").columns] == ["a", "b", "pay"]
    assert schema.column("t", "a").unique
    assert (schema.table("old.t").namespace, schema.table("old.t").stored_name) == ("old", "t")
    assert [table.name for table in read(script, frozenset({("t", "pay")})).schema.tables] == [
        "t",
        "old.t",
        "days",
    ]


def test_a_broken_table_is_an_error_and_a_broken_key_a_note(read):
    with pytest.raises(SourceError, match=r"schema\.sql, line 3: cannot read"):
        read("CREATE TABLE t (n INT);\n\nCREATE TABLE u (n INT,, (;")
    assert "line 2" in read("CREATE TABLE t (n INT);\nALTER TABLE t ADD FOREIGN KEY (n REFERENCES;").notes[0]
    with pytest.raises(SourceError, match="holds no tables"):
        read("SELECT 1;")


@pytest.mark.parametrize("dialect", ["postgres", "mysql"])
def test_chinook(public_data, dialect):
    database = open_source(public_data / "ddl" / f"chinook.{dialect}.sql")
    assert (database.dialect, len(database.schema.tables), len(database.schema.foreign_keys)) == (
        dialect,
        11,
        11,
    )
