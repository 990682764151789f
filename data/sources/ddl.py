"""A schema from CREATE and ALTER statements in any dialect. Nothing in the file is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from sketchsql.data.errors import SourceError
from sketchsql.data.files import read_text
from sketchsql.data.hiding import Place, hide
from sketchsql.data.lineage import Definitions, quiet_parser
from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.data.sources.schema_only import SchemaOnly
from sketchsql.data.sources.statements import definitions, guess_dialect
from sketchsql.data.structure import Hidden, StoredKey, merge_namespaces
from sketchsql.data.types import declared_column

MAX_BYTES = 500_000_000
_OTHER_DIALECTS = ("postgres", "mysql", "sqlite", "tsql", "duckdb")
_DEFAULT_NAMESPACES = ("public", "dbo", "main")
_NOISE = re.compile(
    r"""(?ix) \b(NON)?CLUSTERED\b | \bWITH\s*\(\s*PAD_INDEX[^)]*\) | \b(TEXTIMAGE_)?ON\s+\[PRIMARY\]
    | \bWITH\s+(NO)?CHECK(?=\s+ADD) | \b(NOT\s+VALID|NOT\s+ENFORCED|ENABLE|WITH\s+NO\s+DATA)\s*(?=,|\)|$)
    | \bALGORITHM\s*=\s*\w+ | \bDEFINER\s*=\s*\S+ | \bSQL\s+SECURITY\s+\w+
    | \b(WITHOUT\s+ROWID|STRICT)[\s,]*$"""
)
_DOMAIN = re.compile(
    r'(?i)CREATE\s+DOMAIN\s+(\S+\.)?"?(?P<name>\w+)"?\s+(AS\s+)?(?P<base>\w+( with time zone)?)'
)
_PARTITION = re.compile(r'(?i)\bATTACH\s+PARTITION\s+(?P<name>[\w."]+)')


def read_ddl(path: Path, hidden: Hidden = frozenset()) -> SchemaOnly:
    if path.stat().st_size > MAX_BYTES:
        raise SourceError(f"{path} is over {MAX_BYTES // 10**6} MB. Dump the schema alone, without the rows.")
    script = read_text(path)
    reader = _Reader(guess_dialect(script))
    notes = []
    with quiet_parser():
        for line, statement in definitions(script, reader.dialect):
            try:
                reader.read(statement)
            except (SqlglotError, RecursionError) as error:
                cause = (
                    error.errors[0]["description"]
                    if isinstance(error, ParseError) and error.errors
                    else error
                )
                message = f'{path}, line {line}: cannot read "{" ".join(statement.split())[:60]}" ({cause})'
                if re.match(r"(?i)CREATE\s+TABLE", statement):
                    raise SourceError(f"{message}.") from None
                if re.search(
                    r"(?i)^CREATE.*\bVIEW\b|\b(KEY|ADD|DROP|RENAME)\s(?!GENERATED|CONSTRAINT|DEFAULT)",
                    statement,
                ):
                    notes.append(f"{message}, so it was left out.")
    schema, hiding_notes = hide(reader.schema(path.stem), hidden, reader.definitions)
    database = SchemaOnly(schema, reader.dialect, str(path.resolve()))
    database.notes = (*notes, *hiding_notes)
    return database


def _parse(statement: str, dialect: str) -> exp.Expr:
    statement = _NOISE.sub("", statement)
    statement = re.sub(
        r"(?i)\)(?=(\s|--.*\n)*FOREIGN\s+KEY\s*\()", "),", statement
    )  # SQLite lets this comma go
    attempts = [statement]
    if re.match(r"(?i)CREATE\s+TABLE", statement):  # storage options after the columns are of no use here
        attempts += (
            statement[: close.end()]
            for close in re.finditer(r"\)(?=\s*[A-Za-z])", statement)
            if _is_balanced(statement[: close.end()])
        )
    errors = []
    for attempt in attempts[:2]:
        for option in dict.fromkeys((dialect, *_OTHER_DIALECTS)):
            try:
                if not isinstance(tree := sqlglot.parse_one(attempt, read=option), exp.Command):
                    return tree
            except SqlglotError as error:
                errors.append(error)
    raise errors[0] if errors else SqlglotError("unsupported syntax")


def _is_balanced(text: str) -> bool:
    return text.count("(") == text.count(")")


@dataclass
class _Draft:
    place: Place
    is_view: bool = False
    columns: dict[str, Column] = field(default_factory=dict)
    """By lower-case name."""
    primary_key: tuple[str, ...] = ()
    keys: list[tuple[tuple[str, ...], Place, tuple[str, ...]]] = field(default_factory=list)
    query: exp.Expr | None = None
    generated: dict[str, exp.Expr] = field(default_factory=dict)
    """The expression of each generated column, by lower-case name."""

    def rename(self, old: str, name: str) -> None:
        self.columns[name.lower()] = replace(self.columns.pop(old), name=name)
        self.generated = {name.lower() if key == old else key: sql for key, sql in self.generated.items()}
        for column in [found for sql in self.generated.values() for found in sql.find_all(exp.Column)]:
            if column.name.lower() == old:
                column.set("this", exp.to_identifier(name))

    def change(self, name: str, **changes: bool) -> None:
        if column := self.columns.get(name.lower()):
            self.columns[name.lower()] = replace(column, **changes)  # type: ignore[arg-type]

    def table(self) -> Table:
        key = tuple(
            self.columns[name.lower()].name for name in self.primary_key if name.lower() in self.columns
        )
        for name in key:
            self.change(name, nullable=False, unique=len(key) == 1 or self.columns[name.lower()].unique)
        return Table(self.place[1], tuple(self.columns.values()), key, None, self.place[0], self.is_view)


@dataclass
class _Reader:
    dialect: str
    drafts: dict[Place, _Draft] = field(default_factory=dict)
    domains: dict[str, str] = field(default_factory=dict)

    def definitions(self) -> Definitions:
        drafts = self.drafts.values()
        return Definitions(
            self.dialect,
            views=[(*d.place, d.query.sql(self.dialect)) for d in drafts if d.is_view and d.query],
            generated=[(*d.place, name, sql.sql()) for d in drafts for name, sql in d.generated.items()],
        )

    def schema(self, name: str) -> Schema:
        drafts = [draft for draft in self.drafts.values() if draft.columns]
        keys = [
            StoredKey(draft.place, columns, found.place, target_columns)
            for draft in drafts
            for columns, target, target_columns in draft.keys
            if (found := self._find(target, draft.place[0]))
        ]
        return merge_namespaces(name, [draft.table() for draft in drafts], keys, None)

    def read(self, statement: str) -> None:
        if domain := _DOMAIN.match(statement):
            self.domains[domain["name"].lower()] = domain["base"]
        elif partition := _PARTITION.search(statement):  # its rows are asked about through the parent
            self.drafts.pop(_folded(self._place(exp.to_table(partition["name"]))), None)
        else:
            self._apply(_parse(statement, self.dialect))

    def _apply(self, tree: exp.Expr) -> None:
        target = tree.find(exp.Table)
        if target is None:
            return
        place = self._place(target)
        draft = self._find(place, None)
        if isinstance(tree, exp.Create) and tree.kind in ("TABLE", "VIEW"):
            self._create(place, tree)
        elif isinstance(tree, exp.Create) and draft and tree.args.get("unique") and not tree.find(exp.Where):
            ordered = [part.this for part in tree.find_all(exp.Ordered)]
            if len(ordered) == 1 and isinstance(ordered[0], exp.Column):
                draft.change(ordered[0].name, unique=True)
        elif isinstance(tree, exp.Drop):
            self.drafts.pop(_folded(place), None)
        elif isinstance(tree, exp.Alter) and draft:
            for action in tree.actions:
                self._alter(draft, action)

    def _create(self, place: Place, tree: exp.Create) -> None:
        if tree.find(exp.PartitionedOfProperty):
            return
        draft = _Draft(place, is_view=tree.kind == "VIEW")
        for parent in tree.find_all(exp.InheritsProperty, exp.LikeProperty):
            for table in parent.find_all(exp.Table):
                draft.columns |= found.columns if (found := self._find(self._place(table), None)) else {}
        listed = tree.this.expressions if isinstance(tree.this, exp.Schema) else []
        if isinstance(tree.expression, exp.Query):
            draft.query = tree.expression
            columns = list(self._selected(tree.expression))
            for index, item in enumerate(listed[: len(columns)]):
                columns[index] = replace(columns[index], name=self._name(item))
            draft.columns = {column.name.lower(): column for column in columns if column.name}
        else:
            for item in listed:
                self._add(draft, item)
        self.drafts[_folded(place)] = draft

    def _selected(self, query: exp.Query) -> Iterator[Column]:
        """The columns of a view, typed after the columns that they come from."""
        sources = {
            t.alias_or_name.lower(): d
            for t in query.find_all(exp.Table)
            if (d := self._find(self._place(t), None))
        }
        for item in query.selects:
            value = item.unalias()
            base = value if isinstance(value, exp.Column) else value.find(exp.Column)
            owners = (
                [sources[base.table.lower()]] if base and base.table.lower() in sources else sources.values()
            )
            known = {name: column for owner in owners for name, column in owner.columns.items()}
            if item.is_star:
                yield from (replace(column, unique=False, nullable=True) for column in known.values())
                continue
            origin = known.get(base.name.lower()) if base else None
            name = (
                self._name(item.args["alias"])
                if isinstance(item, exp.Alias)
                else self._name(item)
                if base is item
                else ""
            )
            if isinstance(value, exp.Cast):
                yield declared_column(name, value.to.sql(self.dialect))
            elif value.find(exp.Count, exp.Sum, exp.Avg, exp.Mul, exp.Div, exp.Sub):
                yield Column(name, ColumnType.NUMBER)
            else:
                yield declared_column(name, origin.declared_type if origin else "")

    def _alter(self, draft: _Draft, action: exp.Expr) -> None:
        if isinstance(action, exp.Drop) and action.kind == "COLUMN":
            for column in action.find_all(exp.Column):
                draft.columns.pop(column.name.lower(), None)
        elif isinstance(action, exp.RenameColumn) and action.this.name.lower() in draft.columns:
            draft.rename(action.this.name.lower(), self._name(action.args["to"]))
        elif isinstance(action, exp.AlterRename):
            del self.drafts[_folded(draft.place)]
            draft.place = (draft.place[0], self._name(action.this))
            self.drafts[_folded(draft.place)] = draft
        else:
            self._add(draft, action)

    def _add(self, draft: _Draft, item: exp.Expr, own: tuple[str, ...] = ()) -> None:
        """Take in a column or a constraint. `own` is the column that the constraint is written on, if any."""
        if isinstance(item, exp.ColumnDef | exp.Identifier):
            name, kind = self._name(item), item.args.get("kind")
            draft.columns[name.lower()] = declared_column(name, self._declared(kind) if kind else "")
            for constraint in item.args.get("constraints") or ():
                self._add(draft, constraint.args.get("kind") or constraint, (name,))
        elif isinstance(item, exp.Constraint | exp.AddConstraint | exp.Schema):
            for part in item.expressions:
                self._add(draft, part)
        elif isinstance(item, exp.PrimaryKey | exp.PrimaryKeyColumnConstraint):
            draft.primary_key = own or self._names(item)
        elif isinstance(item, exp.ComputedColumnConstraint | exp.GeneratedAsIdentityColumnConstraint) and own:
            draft.generated[own[0].lower()] = item
        elif isinstance(item, exp.NotNullColumnConstraint) and own:
            draft.change(own[0], nullable=bool(item.args.get("allow_null")))
        elif isinstance(item, exp.UniqueColumnConstraint):
            if len(names := own or self._names(item.this)) == 1:
                draft.change(names[0], unique=True)
        elif isinstance(item, exp.ForeignKey | exp.Reference) and (reference := item.find(exp.Reference)):
            target = self._place(next(reference.find_all(exp.Table)))
            draft.keys.append((own or self._names(item), target, self._names(reference.this)))

    def _declared(self, kind: exp.Expr) -> str:
        if not isinstance(kind, exp.DataType):
            return kind.sql()
        if kind.this is exp.DataType.Type.USERDEFINED:
            return self.domains.get(kind.sql().rpartition(".")[2].strip('"').lower(), "enum")
        return "BOOLEAN" if kind.sql("mysql") == "TINYINT(1)" else kind.sql()

    def _find(self, place: Place, beside: str | None) -> _Draft | None:
        return self.drafts.get(_folded((place[0] or beside, place[1]))) or self.drafts.get(_folded(place))

    def _place(self, table: exp.Table) -> Place:
        namespace = self._name(table.args["db"]) if table.db else None
        return (None if (namespace or "").lower() in _DEFAULT_NAMESPACES else namespace, self._name(table))

    def _names(self, holder: exp.Expr | None) -> tuple[str, ...]:
        return tuple(map(self._name, holder.expressions)) if holder else ()

    def _name(self, node: exp.Expr) -> str:
        """As the engine stores it, so that it can be quoted."""
        while isinstance(node.this, exp.Expr):
            node = node.this
        if node.args.get("quoted"):
            return node.name
        return {
            "postgres": node.name.lower(),
            "oracle": node.name.upper(),
            "snowflake": node.name.upper(),
        }.get(self.dialect, node.name)


def _folded(place: Place) -> Place:
    return (place[0] and place[0].lower(), place[1].lower())
