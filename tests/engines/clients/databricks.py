import re
import sys
import uuid

import blocks

from .engine import SCHEMAS, Engine, as_text

DELTA = r"USING DELTA( TBLPROPERTIES \(.*?\))?"
SELECTED_VARIABLES = r"(?<=\.\*)(,\s+scd_load_\w+)+"


def connect(address):
    from pyspark.sql import SparkSession

    # Where the main module has no file, as in a pytest worker, PySpark thinks that it runs its own doctests.
    vars(sys.modules["__main__"]).setdefault("__file__", __file__)
    return SparkSession.builder.remote(f"sc://{address}").create()


class Databricks(Engine):
    """Sail speaks Spark SQL and writes Delta tables."""

    dialect = "databricks"

    def __init__(self, folder):
        from pysail.spark import SparkConnectServer

        self.folder, self.server, self.spark = folder, SparkConnectServer(ip="127.0.0.1", port=0), None
        self.server.start()

    def reset(self):
        if self.spark:
            self.spark.stop()
        self.spark = connect(f"127.0.0.1:{self.server.listening_address[1]}")
        self.variables, self.types = {}, {}
        for schema in (*SCHEMAS, "main"):
            self.run(f"CREATE DATABASE {schema} LOCATION '{self.folder / uuid.uuid4().hex}'")
        self.run("USE DATABASE main")

    def quote(self, name):
        return "`" + name.replace("`", "``") + "`"

    def run(self, script):
        """Sail has no variables, no SET TIME ZONE and no ALTER TABLE, so those are followed here."""
        followers = {
            r"DECLARE OR REPLACE VARIABLE (\w+) (\w+)": self.declare,
            r"SET VAR (\w+) =(.*)": self.assign,
            r"DROP TEMPORARY VARIABLE (?:IF EXISTS )?(\w+)": self.variables.pop,
            r"SET TIME ZONE (?:'(.*)'|LOCAL)": lambda zone: self.set_zone(zone or "UTC"),
            r"ALTER TABLE (.*) ADD COLUMN (`.*`) (.*)": self.add_column,
            r"ALTER TABLE (.*) RENAME COLUMN (`.*`) TO (`.*`)": self.rename_column,
            r"ALTER TABLE (.*) DROP COLUMN (`.*`)": self.drop_column,
            r"ALTER TABLE .* SET TBLPROPERTIES .*": lambda: None,
            r"(.*)": self.execute,
        }
        for statement in blocks.statements(script):
            matches = ((re.fullmatch(pattern, statement, re.DOTALL), follow) for pattern, follow in followers.items())
            found, follow = next(match for match in matches if match[0])
            follow(*found.groups())

    def execute(self, statement):
        # A dropped table leaves its files behind, so each gets a folder of its own.
        location = f"USING DELTA LOCATION '{self.folder / uuid.uuid4().hex}'"
        statement = re.sub(DELTA, location, statement)
        # A variable that is selected gives the column its name.
        statement = re.sub(SELECTED_VARIABLES, lambda found: re.sub(r"\w+", r"\g<0> AS `\g<0>`", found[0]), statement)
        return self.spark.sql(blocks.with_values(statement, self.variables)).collect()

    def declare(self, variable, kind):
        self.variables[variable], self.types[variable] = f"CAST(NULL AS {kind})", kind

    def assign(self, variable, expression):
        kind = self.types[variable]
        ((text,),) = self.execute(f"SELECT CAST(CAST({expression} AS {kind}) AS STRING) AS value")
        self.variables[variable] = f"CAST({'NULL' if text is None else repr(text)} AS {kind})"

    def add_column(self, table, name, kind):
        self.make_again(table, f"*, CAST(NULL AS {kind}) AS {name}")

    def rename_column(self, table, old, new):
        names = map(self.quote, self.spark.sql(f"SELECT * FROM {table}").columns)
        self.make_again(table, ", ".join(f"{name} AS {new if name == old else name}" for name in names))

    def drop_column(self, table, dropped):
        names = map(self.quote, self.spark.sql(f"SELECT * FROM {table}").columns)
        self.make_again(table, ", ".join(name for name in names if name != dropped))

    def make_again(self, table, select_list):
        stored = self.spark.sql(f"SELECT {select_list} FROM {table}")
        rows = [list(row.values()) for row in stored.toArrow().to_pylist()]
        columns = ", ".join(f"{self.quote(it.name)} {it.dataType.simpleString()}" for it in stored.schema.fields)
        self.run(f"DROP TABLE {table};\nCREATE TABLE {table} ({columns}) USING DELTA;")
        self.insert_values(table.replace("`", ""), rows)

    def query(self, sql):
        return self.spark.sql(blocks.statements(sql)[0]).toArrow().to_pylist()

    def columns(self, table):
        return self.spark.sql(f"SELECT * FROM {self.table(table)}").columns

    def insert_values(self, table, values):
        def literal(value, field):
            if isinstance(value, bytes):
                return f"X'{value.hex()}'"
            text = "NULL" if value is None else f"CAST(X'{as_text(value).encode().hex()}' AS STRING)"
            return f"CAST({text} AS {field.dataType.simpleString()})"

        fields = self.spark.sql(f"SELECT * FROM {self.table(table)}").schema.fields
        rows = ("(" + ", ".join(map(literal, row, fields)) + ")" for row in values)
        self.spark.sql(f"INSERT INTO {self.table(table)} VALUES {', '.join(rows)}").collect()

    def drop_unique_index(self, table):
        """There is none."""

    def set_zone(self, zone):
        self.spark.conf.set("spark.sql.session.timeZone", zone)

    def close(self):
        self.spark.stop()
        self.server.stop()
