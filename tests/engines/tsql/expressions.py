"""Translates an expression, and works out its type."""

from dataclasses import replace

from sqlglot import exp

from . import functions
from .conversions import convert, fit, fitted
from .errors import SqlError, Unsupported
from .syntax import parse_table, string
from .values import CONDITION, INT, Claim, Type, Value, common, comparable, compare, declared

COMPARISONS = {exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="}
ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}


def translate(node, scope):
    def part(name="this"):
        return translate(node.args[name], scope)

    collation = scope.database.collation
    if node in scope.text_groups:
        # The rows were grouped by the text's comparable form, and any one spelling stands for its group.
        value = translate(node, replace(scope, text_groups=()))
        return Value(f"any_value({value.sql})", value.type)
    match node:
        case exp.Column():
            return scope.column(node)
        case exp.Parameter():
            return scope.variable(node.sql("tsql").upper().removeprefix("@"))
        case exp.Null():
            return Value("NULL", Type("NULL"))
        case exp.National() | exp.Literal(is_string=True):
            return text_literal(node, collation)
        case exp.Literal():
            return number_literal(node.name)
        case exp.Paren():
            return part()
        case exp.Neg():
            return Value(f"(-{part().sql})", part().type)
        case exp.Not():
            return Value(f"(NOT {condition(node.this, scope)})", CONDITION)
        case exp.And() | exp.Or():
            return Value(f"({f' {node.key} '.join(condition(it, scope) for it in node.flatten())})", CONDITION)
        case exp.Is(expression=exp.Null()):
            return Value(f"({part().sql} IS {'NOT ' * bool(node.args.get('negate'))}NULL)", CONDITION)
        case _ if type(node) in COMPARISONS:
            return compare(part(), COMPARISONS[type(node)], part("expression"))
        case _ if type(node) in ARITHMETIC:
            return arithmetic(part(), ARITHMETIC[type(node)], part("expression"))
        case exp.Between():
            ends = compare(part(), ">=", part("low")), compare(part(), "<=", part("high"))
            return Value(f"({ends[0].sql} AND {ends[1].sql})", CONDITION)
        case exp.In():
            return is_in(part(), node, scope)
        case exp.Case():
            return case(node, scope)
        case exp.Collate():
            return collate(node, scope)
        case exp.Cast():
            return convert(part(), declared(node.to, collation, 30))
        case exp.Convert():
            style = node.args.get("style")
            return convert(part("expression"), declared(node.this, collation, 30), style and int(style.name))
        case exp.Exists():
            return exists(node.this.unnest(), scope)
        case exp.Subquery():
            query = scope.subquery(node.this)
            return Value(f"({query.sql})", query.only_type())
        case exp.Anonymous():
            return call(node, scope)
        case exp.Window():
            return call(node.this, scope, window(node, scope))
    raise Unsupported(node.sql("tsql"))


def condition(node, scope):
    value = translate(node, scope)
    if value.type != CONDITION:
        raise SqlError(f"{node.sql('tsql')} is not a condition")
    return value.sql


def text_literal(node, collation):
    kind = Type("NVARCHAR" if isinstance(node, exp.National) else "VARCHAR", collation=collation)
    text = fitted(node.name, kind.encoding, None)
    size = max(len(text.encode(kind.encoding)), kind.unit)
    return Value(string(text), replace(kind, size=size // kind.unit if size <= 8000 else None))


def number_literal(text):
    if "E" in text.upper():
        return Value(f"CAST('{text}' AS DOUBLE)", Type("FLOAT"))
    if "." not in text and int(text) < 2**31:
        return Value(text, INT)
    return Value(text, Type("DECIMAL", 38, len(text.partition(".")[2])))


def arithmetic(left, operator, right):
    kind = common([left.type, right.type])
    if kind.is_text and operator == "+":
        return functions.joined(f"({left.sql} || {right.sql})", [it for it in (left, right) if it.type.is_text])
    if kind.name not in ("INT", "BIGINT", "DECIMAL", "FLOAT") or left.type.is_text or right.type.is_text:
        raise Unsupported(f"{left.type.name} {operator} {right.type.name}")
    return Value(f"({left.sql} {'//' if operator == '/' else operator} {right.sql})", kind)


def is_in(value, node, scope):
    if node.expressions:
        matches = (compare(value, "=", translate(item, scope)).sql for item in node.expressions)
        return Value(f"({' OR '.join(matches)})", CONDITION)
    query = scope.subquery(node.args["query"].this)
    kind = common([value.type, query.only_type()])
    items = f"SELECT {comparable(Value('item', query.only_type()), kind)} FROM ({query.sql}) AS items(item)"
    return Value(f"({comparable(value, kind)} IN ({items}))", CONDITION)


def case(node, scope):
    def test(when):
        if node.this is None:
            return condition(when, scope)
        return compare(translate(node.this, scope), "=", translate(when, scope)).sql

    arms = [(test(arm.this), translate(arm.args["true"], scope)) for arm in node.args["ifs"]]
    otherwise = translate(node.args.get("default") or exp.Null(), scope)
    whens = " ".join(f"WHEN {when} THEN {then.sql}" for when, then in arms)
    return Value(f"CASE {whens} ELSE {otherwise.sql} END", common([otherwise.type, *(then.type for _, then in arms)]))


def collate(node, scope):
    if isinstance(node.this, exp.Add):
        # sqlglot gives the clause to the whole sum, and T-SQL to its last term.
        last = exp.Collate(this=node.this.expression.copy(), expression=node.expression.copy())
        return arithmetic(translate(node.this.this, scope), "+", translate(last, scope))
    value = translate(node.this, scope)
    if not value.type.is_text:
        raise SqlError(f"a {value.type.name} is invalid for COLLATE")
    kind = replace(value.type, collation=scope.database.collation_named(node.expression.name), claim=Claim.EXPLICIT)
    return Value(value.sql if kind.encoding == value.type.encoding else fit(value.sql, kind), kind)


def exists(query, scope):
    sides = [query.this.unnest(), query.expression.unnest()] if isinstance(query, exp.Intersect | exp.Except) else []
    if not sides or any(name != "expressions" and part for side in sides for name, part in side.args.items()):
        return Value(f"EXISTS ({scope.subquery(query).sql})", CONDITION)
    # The idiom for comparing two rows with NULLs. DuckDB takes no subquery in the ON of an outer join.
    pairs = zip(*([translate(it.unalias(), scope) for it in side.expressions] for side in sides), strict=True)
    same = " AND ".join(compare(left, "IS NOT DISTINCT FROM", right).sql for left, right in pairs)
    return Value(f"({same})" if isinstance(query, exp.Intersect) else f"(NOT ({same}))", CONDITION)


def ordering(order, value_of):
    """NULL is the lowest value."""
    directions = {False: "NULLS FIRST", True: "DESC NULLS LAST"}
    terms = (f"{comparable(value_of(it.this))} {directions[bool(it.args.get('desc'))]}" for it in order.expressions)
    return f" ORDER BY {', '.join(terms)}"


def window(node, scope):
    keys = ", ".join(comparable(translate(key, scope)) for key in node.args.get("partition_by") or [])
    order, frame = node.args.get("order"), node.args.get("spec")
    order = ordering(order, lambda key: translate(key, scope)) if order else ""
    return f" OVER ({keys and 'PARTITION BY '}{keys}{order} {frame.sql('duckdb') if frame else ''})"


def call(node, scope, over=""):
    name = node.name.upper()
    if name in functions.AGGREGATES and not over:
        if any(argument.find(exp.Select) for argument in node.expressions):
            raise SqlError(f"{name} cannot take an expression that holds a subquery")
        scope = replace(scope, text_groups=())
    match name, node.expressions:
        case (("COUNT" | "COUNT_BIG"), [exp.Star()]):
            arguments = []
        case (("COUNT" | "COUNT_BIG"), [exp.Distinct(expressions=[key])]) if not over:
            arguments = [Value(f"DISTINCT {comparable(translate(key, scope))}", INT)]
        case "DATEADD", [unit, count, time]:
            return functions.date_add(unit.name.upper(), translate(count, scope), translate(time, scope))
        case "OBJECT_ID", [exp.National() | exp.Literal() as table]:
            return Value(scope.database.object_id(parse_table(table.name)), INT)
        case _:
            arguments = [translate(argument, scope) for argument in node.expressions]
    return functions.call(name, arguments, scope.database.collation, over)
