"""Google's ZetaSQL parses BigQuery's scripts and checks their names and types, about which the stand-in is lax."""

import re

import blocks
import pytest
import vectors
from corpus import BROAD, scripts
from examples import CUSTOMER
from product import Project
from zetasql.api import Analyzer, CatalogBuilder, ConstantBuilder, Parser, PreparedQuery, TableBuilder
from zetasql.types import (
    AnalyzerOptions,
    LanguageFeature,
    LanguageOptions,
    ProductMode,
    SimpleCatalog,
    TypeKind,
    ZetaSQLBuiltinFunctionOptions,
)

# ZetaSQL takes half a minute to start, so all of this file goes to one worker.
pytestmark = pytest.mark.xdist_group("zetasql")

# The control flow, which the parser has read and the analyzer does not take.
CONTROL = re.compile(
    r"^(CREATE OR REPLACE PROCEDURE .*|BEGIN|ELSE|EXCEPTION WHEN ERROR THEN|END( IF)?"
    r"|RAISE|\w+ TRANSACTION|DROP TABLE .*)$\n?",
    flags=re.MULTILINE,
)


@pytest.fixture(scope="module")
def language():
    options = LanguageOptions.maximum_features()
    options.enabled_language_features.append(LanguageFeature.FEATURE_COLLATION_SUPPORT)
    options.product_mode, options.supported_statement_kinds = ProductMode.PRODUCT_EXTERNAL, []
    return options


class Checker:
    """Analyzes statements one by one, and keeps the tables that they define."""

    def __init__(self, language):
        self.language, self.tables = language, {}
        self.variables = {"p_load_time": TypeKind.TYPE_DATETIME, "system_row_count": TypeKind.TYPE_INT64}
        self.variables["p_batch"] = TypeKind.TYPE_INT64

    def catalog(self):
        builder = CatalogBuilder("root").with_builtin_functions(
            ZetaSQLBuiltinFunctionOptions(language_options=self.language)
        )
        for name, kind in self.variables.items():
            builder.add_constant(ConstantBuilder(name).set_type(kind).build())
        root, datasets = builder.build(), {}
        for (*dataset, name), columns in self.tables.items():
            table = TableBuilder(name)
            for column in columns:
                table.add_column(*column)
            if dataset and dataset[0] not in datasets:
                root.catalog.append(datasets.setdefault(dataset[0], SimpleCatalog(name=dataset[0], table=[])))
            (datasets[dataset[0]] if dataset else root).table.append(table.build())
        return root

    def check(self, script):
        Parser.parse_script_static(script, self.language)
        for statement in blocks.statements(script):
            self.check_statement(statement.replace("@@row_count", "system_row_count"))

    def check_statement(self, statement):
        condition, rest = blocks.opening_if(statement)
        if control := CONTROL.match(statement):
            self.check_statement(statement[control.end() :])
        elif condition:
            self.analyze(f"SELECT NOT ({condition})")
            self.check_statement(rest.removesuffix("; END IF"))
        elif declared := re.fullmatch(r"DECLARE (\w+(?:, \w+)*) (\w+)(?: DEFAULT (.*))?", statement, flags=re.DOTALL):
            names, kind, default = declared.groups()
            self.variables |= dict.fromkeys(names.split(", "), TypeKind[f"TYPE_{kind}"])
            self.analyze(f"SELECT COALESCE(CAST(NULL AS {kind}), {default or 'NULL'})")
        elif assigned := re.fullmatch(r"SET (\w+) =(.*)", statement, flags=re.DOTALL):
            self.analyze(f"SELECT {assigned[1]} = ({assigned[2]})")
        elif statement:
            self.analyze(re.sub("^RAISE USING MESSAGE =", "SELECT", statement))

    def analyze(self, statement):
        resolved = Analyzer(AnalyzerOptions(language_options=self.language), self.catalog()).analyze_statement(
            statement
        )
        if statement.startswith("CREATE"):
            self.tables[tuple(resolved.name_path)] = [(it.name, it.type) for it in resolved.column_definition_list]
        for action in resolved.alter_action_list if statement.startswith("ALTER") else []:
            columns = self.tables[tuple(resolved.name_path)]
            if "RENAME COLUMN" in statement:
                columns[:] = [(action.new_name if name == action.name else name, kind) for name, kind in columns]
            elif "DROP COLUMN" in statement:
                columns[:] = [(name, kind) for name, kind in columns if name != action.name]
            else:
                columns.append((action.column_definition.name, action.column_definition.type))

    def evaluate(self, query):
        builder = PreparedQuery.builder().set_sql(query).set_catalog(self.catalog())
        with builder.set_analyzer_options(AnalyzerOptions(language_options=self.language)).prepare() as prepared:
            table = prepared.execute().content.table_data
            return [row.cell for row in table.row] if table else []


@pytest.mark.parametrize("name", BROAD)
def test_every_part_and_form_type_checks(language, name, tmp_path):
    checker = Checker(language)
    for part, script in scripts(name, "bigquery", ["script", "procedure", "merge"], tmp_path):
        checker.check(script)
        if part == "stage":
            (staged,) = (columns for table, columns in checker.tables.items() if table[0].startswith("stg"))
            checker.tables["stg_fact",] = [*staged, ("fact_time", TypeKind.TYPE_DATETIME)]


def test_the_check_catches_a_wrong_name(language, tmp_path):
    checker, project = Checker(language), Project(tmp_path, CUSTOMER)
    for part in ("create", "stage"):
        checker.check(project.sql("bigquery", part=part))
    with pytest.raises(Exception, match="town"):
        checker.check(project.sql("bigquery", form="merge").replace(".`city`", ".`town`"))


def test_hash_vectors(language, tmp_path):
    """ZetaSQL has BigQuery's own functions, where the stand-in has DuckDB's."""
    checker, project = Checker(language), Project(tmp_path, vectors.MODEL)
    hashing = next(it for it in blocks.statements(project.sql("bigquery")) if "SHA256" in it and "`stg_customer`" in it)
    kinds = {"text": "STRING", "integer": "INT64", "date": "DATE", "timestamp": "DATETIME", "boolean": "BOOL"}

    def cell(name, value):
        text = "NULL" if value is None else f"CAST(FROM_HEX('{str(value).encode().hex()}') AS STRING)"
        return f"CAST({text} AS {kinds.get(vectors.TYPES.get(name, 'integer'), 'NUMERIC')}) AS {name}"

    rows = ("SELECT " + ", ".join(cell(*entry) for entry in row.items()) for row in vectors.ROWS)
    query = hashing.partition(" AS\n")[2].replace("`stg_customer`", f"({' UNION ALL '.join(rows)})")
    hashed = checker.evaluate(f"SELECT code, `hash` FROM ({query})")
    assert {code.int64_value: digest.string_value for code, digest in hashed} == vectors.expected_hashes(project)
