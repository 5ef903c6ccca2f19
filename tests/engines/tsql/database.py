"""The tables: their rows in DuckDB, and beside them what only T-SQL knows of their columns."""

import copy
import re
from dataclasses import dataclass, field

import duckdb

from .conversions import PYTHON_FUNCTIONS
from .errors import SqlError, Unsupported
from .syntax import string
from .values import INT, Claim, Type, Value


@dataclass(frozen=True)
class Product:
    collation: str
    temporary_collation: str


# A default install, whose tempdb has another collation than the database, as after a restore.
SQL_SERVER = Product("SQL_LATIN1_GENERAL_CP1_CI_AS", "LATIN1_GENERAL_CI_AS")
FABRIC = Product("LATIN1_GENERAL_100_BIN2_UTF8", "LATIN1_GENERAL_100_BIN2_UTF8")

# No table here has a foreign key or a trigger.
EMPTY_VIEWS = {
    "foreign_keys": ["parent_object_id", "referenced_object_id", "delete_referential_action"],
    "triggers": ["parent_id", "is_disabled"],
}


@dataclass
class Index:
    # The columns that it reads, and for a unique one a query that finds its duplicates.
    columns: set
    duplicates: str | None


@dataclass
class Table:
    sql: str
    columns: dict = field(default_factory=dict)
    indexes: dict = field(default_factory=dict)
    identity: str | None = None
    last_identity: int = 0
    takes_identity: bool = False


class Database:
    def __init__(self, product):
        self.product, self.collation = product, product.collation
        self.duckdb = duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1})
        # Planning takes longer than running on tables as small as the tests'.
        self.duckdb.execute("PRAGMA disable_optimizer")
        for function in PYTHON_FUNCTIONS:
            self.duckdb.create_function(function.__name__, function)
        self.tables, self.made, self.row_count = {}, 0, 0
        self.transactions, self.committed, self.is_doomed = 0, None, False
        for view, columns in EMPTY_VIEWS.items():
            nothing = f"(SELECT {', '.join(f'0 AS {name}' for name in columns)} LIMIT 0)"
            self.tables["sys", view] = Table(nothing, dict.fromkeys(columns, INT))

    def run(self, sql):
        # After an error DuckDB's transaction takes only a ROLLBACK, and a CATCH block asks more than that.
        connection = self.duckdb.cursor() if self.is_doomed else self.duckdb
        try:
            return connection.execute(sql).fetchall()
        except (duckdb.ConstraintException, duckdb.ConversionException, duckdb.InvalidInputException) as error:
            self.is_doomed = self.transactions > 0
            raise SqlError(str(error)) from None
        except duckdb.Error as error:
            raise Unsupported(f"DuckDB refused the translation: {error}") from None

    def key(self, name):
        """Names follow the database's collation."""
        return name.lower() if "_CI_" in self.collation else name

    def collation_named(self, name):
        if name.upper() == "DATABASE_DEFAULT":
            return self.collation
        if not re.fullmatch(r"(SQL_)?LATIN1_GENERAL(_100|_CP1)?_(BIN2|C[IS]_AS)(_SC)?(_UTF8)?", name.upper()):
            raise Unsupported(f"the collation {name}")
        return name.upper()

    def counter(self, name):
        counters = {"@TRANCOUNT": self.transactions, "@ROWCOUNT": self.row_count}
        if name not in counters:
            raise Unsupported(f"@{name}")
        return Value(str(counters[name]), INT)

    def path(self, node):
        """A name's schema and bare name. There is one database, whatever a name calls it."""
        return "#" if node.this.args.get("temporary") else self.key(node.db or "dbo"), self.key(node.name)

    def has(self, node):
        return self.path(node) in self.tables

    def object_id(self, node):
        return self.table(node).sql.removeprefix("table") if self.has(node) else "CAST(NULL AS INTEGER)"

    def catalog_of_columns(self):
        made = (table for table in self.tables.values() if table.sql.startswith("table"))
        rows = ", ".join(f"({it.sql.removeprefix('table')}, {string(name)})" for it in made for name in it.columns)
        columns = {"object_id": INT, "name": Type("NVARCHAR", 128, collation=self.collation, claim=Claim.COLUMN)}
        return Table(f"(FROM (VALUES {rows}) AS columns(object_id, name))", columns)

    def table(self, node):
        if self.path(node) == ("sys", "columns"):
            return self.catalog_of_columns()
        if not self.has(node):
            raise SqlError(f"invalid object name {node.sql('tsql')}")
        return self.tables[self.path(node)]

    def column_name(self, table, name):
        """As the table spells it."""
        for spelling in table.columns:
            if self.key(spelling) == self.key(name):
                return spelling
        raise SqlError(f"invalid column name {name}")

    def add(self, node):
        if self.has(node):
            raise SqlError(f"there is already an object named {node.sql('tsql')}")
        self.made += 1
        self.tables[self.path(node)] = Table(f"table{self.made}")
        return self.table(node)

    def drop(self, path):
        self.run(f"DROP TABLE {self.tables.pop(path).sql}")

    def check_indexes(self, table):
        for name, index in table.indexes.items():
            if index.duplicates and self.run(index.duplicates):
                raise SqlError(f"cannot insert a duplicate key in the unique index {name}")

    def begin(self):
        if not self.transactions:
            self.run("BEGIN")
            self.committed = copy.deepcopy(self.tables)
        self.transactions += 1

    def end(self, verb):
        if not self.transactions:
            raise SqlError(f"{verb} has no corresponding BEGIN TRANSACTION")
        self.transactions = self.transactions - 1 if verb == "COMMIT" else 0
        if not self.transactions:
            if self.is_doomed and verb == "COMMIT":
                raise Unsupported("a COMMIT after an error")
            self.is_doomed = False
            self.run(verb)
        if verb == "ROLLBACK":
            self.tables = self.committed
