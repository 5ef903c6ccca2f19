"""Parses one statement or expression with sqlglot, and refuses every node and clause that has no translation."""

from sqlglot import exp
from sqlglot.dialects.tsql import TSQL
from sqlglot.errors import ParseError

from .errors import Unsupported

# Each kind of node, with the arguments that the translation reads or may ignore.
KNOWN = {
    "Add Sub Mul Div Mod EQ NEQ LT LTE GT GTE And Or Is Collate": "this expression typed negate",
    "Not Neg Paren Exists National Var Parameter From Where Having DataTypeParam": "this",
    "Null Star PrimaryKeyColumnConstraint AutoIncrementColumnConstraint TemporaryProperty": "",
    "Tuple Distinct Group Order Whens Returning WithTableHint Properties With": "expressions",
    "Anonymous Schema DataType": "this expressions",
    "Literal": "this is_string",
    "Identifier": "this quoted temporary",
    "Column": "this table",
    "Alias CTE Subquery": "this alias",
    "TableAlias": "this columns",
    "Between": "this low high",
    "In": "this expressions query",
    "Case": "this ifs default",
    "If": "this true",
    "Cast": "this to",
    "Convert": "this expression style",
    "Window": "this partition_by order spec over",
    "WindowSpec": "kind start start_side end end_side",
    "Ordered": "this desc nulls_first",
    "Select": "with_ distinct limit expressions into from_ joins where group having order",
    "Union Intersect Except": "with_ this expression distinct",
    "Limit": "expression",
    "Into": "this temporary",
    "Table": "this db catalog alias hints joins",
    "Join": "this on side kind",
    "Lateral": "this alias cross_apply",
    "Values": "expressions alias",
    "Insert": "with_ this expression",
    "Update": "with_ this expressions from_ where",
    "Delete": "this tables where",
    "Merge": "with_ this using on whens returning",
    "When": "matched condition then",
    "Create": "this kind unique clustered expression properties",
    "Property": "this value",
    "ColumnDef": "this kind constraints",
    "ColumnConstraint": "this kind",
    "NotNullColumnConstraint": "allow_null",
    "CollateColumnConstraint": "this",
    "GeneratedAsIdentityColumnConstraint": "start increment",
    "Index": "this table params",
    "IndexParameters": "columns include where",
    "Drop": "tables kind exists cluster",
    "OnProperty": "this",
    "Alter": "this kind actions",
    "AlterColumn": "this dtype collate allow_null",
}
ARGUMENTS = {getattr(exp, kind): set(names.split()) for kinds, names in KNOWN.items() for kind in kinds.split()}


class Tokenizer(TSQL.Tokenizer):
    # sqlglot would take all that follows END or EXEC for one string.
    COMMANDS = set()


class Parser(TSQL.Parser):
    """Leaves each function call as it is written, where sqlglot would turn it into a form of its own."""

    FUNCTIONS = {}
    FUNCTION_PARSERS = {name: TSQL.Parser.FUNCTION_PARSERS[name] for name in ("CAST", "CONVERT")}
    NO_PAREN_FUNCTION_PARSERS = {"CASE": TSQL.Parser.NO_PAREN_FUNCTION_PARSERS["CASE"]}


def tokenize(script):
    return Tokenizer(dialect="tsql").tokenize(script)


def parse(tokens, script, into=None):
    parser = Parser(dialect="tsql")
    try:
        (tree,) = parser.parse_into(into, tokens, script) if into else parser.parse(tokens, script)
    except ParseError as error:
        raise Unsupported(str(error)) from None
    for node in tree.walk():
        unknown = {name for name, argument in node.args.items() if argument} - ARGUMENTS.get(type(node), set())
        if unknown or type(node) not in ARGUMENTS:
            raise Unsupported(f"{type(node).__name__} {sorted(unknown)} in {node.sql('tsql')}")
    return tree


def parse_table(name):
    """A name that a script gives as a string."""
    return parse(tokenize(name), name, exp.Table)


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def string(text):
    return "'" + text.replace("'", "''") + "'"
