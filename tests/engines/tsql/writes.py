"""INSERT, UPDATE, DELETE and MERGE. Each works out its rows first, and then writes them."""

from dataclasses import replace

from sqlglot import exp

from .conversions import stored
from .errors import SqlError, Unsupported
from .expressions import condition, translate
from .queries import Query, filter_clause, from_clause, names, query, select_list, source, with_clause
from .syntax import quote
from .values import Value


def insert(node, scope):
    database, (prefix, scope) = scope.database, with_clause(node, scope)
    is_listed = isinstance(node.this, exp.Schema)
    table = database.table(node.this.this if is_listed else node.this)
    columns = [it.name for it in node.this.expressions] or [name for name in table.columns if name != table.identity]
    select = node.expression
    if nested := select.find(exp.Merge):
        select, output = select.copy(), merge(nested, scope)
        holder = select.find(exp.Merge).parent
        holder.replace(exp.Table(this=exp.to_identifier("merge_output"), alias=holder.args["alias"]))
        prefix = f"WITH merge_output({names(output.columns)}) AS ({output.sql}) "
        scope = replace(scope, ctes={"merge_output": output.columns})
    rows = query(select, scope)
    database.row_count = insert_rows(database, table, columns, Query(prefix + rows.sql, rows.columns))
    database.check_indexes(table)


def insert_rows(database, table, columns, rows):
    columns = [database.column_name(table, name) for name in columns]
    if len(set(columns)) != len(rows.columns):
        raise SqlError(f"{len(rows.columns)} values for the columns {columns}")
    if table.identity and table.takes_identity != (table.identity in columns):
        raise SqlError(f"{table.identity} takes a value when IDENTITY_INSERT is on, and only then")
    values = {
        name: stored(Value(f"c{at}", kind), table.columns[name])
        for at, (name, (_, kind)) in enumerate(zip(columns, rows.columns, strict=True))
    }
    if table.identity:
        values.setdefault(table.identity, f"{table.last_identity} + row_number() OVER ()")
    places = ", ".join(f"c{at}" for at in range(len(columns)))
    select = f"SELECT {', '.join(values.values())} FROM ({rows.sql}) AS given({places})"
    ((count,),) = database.run(f"INSERT INTO {table.sql} ({', '.join(map(quote, values))}) {select}")
    if table.identity:
        highest = f"SELECT greatest(max({quote(table.identity)}), {table.last_identity}) FROM {table.sql}"
        ((table.last_identity,),) = database.run(highest)
    return count


def update(node, scope):
    database, (prefix, scope) = scope.database, with_clause(node, scope)
    first = node.args["from_"].this if node.args.get("from_") else node.this
    joins = first.args.get("joins") or []
    sources = {database.key(it.alias_or_name): it for it in (first, *(join.this for join in joins))}
    alias = database.key(node.this.name)
    if alias not in sources:
        raise Unsupported("an UPDATE whose FROM does not name its target")
    table, (rows, scope) = database.table(sources[alias]), from_clause(first, joins, scope)
    values = assignments(table, node, scope)
    select = f"SELECT DISTINCT {quote(alias)}.rowid, {', '.join(values.values())}{rows}"
    database.row_count = update_rows(database, table, values, prefix + select + filter_clause(node, "where", scope))
    database.check_indexes(table)


def assignments(table, node, scope):
    columns = [scope.database.column_name(table, it.this.name) for it in node.expressions]
    if len(set(columns)) < len(columns) or table.identity in columns:
        raise SqlError(f"an update cannot set a column twice, or an identity: {columns}")
    values = (translate(it.expression, scope) for it in node.expressions)
    return {name: stored(value, table.columns[name]) for name, value in zip(columns, values, strict=True)}


def update_rows(database, table, columns, select):
    """`select` gives a row's id and then its new values."""
    places = ", ".join(f"c{at}" for at in range(len(columns)))
    database.run(f"CREATE OR REPLACE TABLE changes AS FROM ({select}) AS given(id, {places}) WHERE id IS NOT NULL")
    # A MERGE refuses this. An UPDATE takes either value, which no load may leave to chance.
    if database.run("SELECT 1 FROM changes GROUP BY id HAVING count(*) > 1"):
        raise SqlError("the statement updates one row more than once")
    sets = ", ".join(f"{quote(name)} = changes.c{at}" for at, name in enumerate(columns))
    return database.run(f"UPDATE {table.sql} SET {sets} FROM changes WHERE {table.sql}.rowid = changes.id")[0][0]


def delete(node, scope):
    rows, scope = source(node.this, scope)
    if [it.name for it in node.args.get("tables") or []] != [node.this.alias] * bool(node.this.alias):
        raise SqlError("a DELETE with an alias must name it before FROM")
    ((scope.database.row_count,),) = scope.database.run(f"DELETE FROM {rows}{filter_clause(node, 'where', scope)}")


def merge(node, scope):
    """Returns the rows of its OUTPUT clause, which may read only the source."""
    database, (prefix, scope) = scope.database, with_clause(node, scope)
    table, row_id = database.table(node.this), f"{quote(database.key(node.this.alias_or_name))}.rowid"
    incoming, source_scope = source(node.args["using"], scope)
    target, scope = source(node.this, source_scope)
    whens, selected = node.args["whens"].expressions, []
    if len({type(when.args["then"]) for when in whens}) < len(whens):
        raise SqlError("a MERGE takes each action once")

    def keep(expressions):
        """Every clause reads the rows as they were before the first wrote."""
        start = len(selected)
        selected.extend(expressions)
        return ", ".join(f"kept{at}" for at in range(start, len(selected)))

    writes, acted = [], []
    for when in whens:
        action, is_matched = when.args["then"], when.args["matched"]
        visible, applies = scope if is_matched else source_scope, f"{row_id} IS {'NOT ' * is_matched}NULL"
        if when.args.get("condition"):
            applies += f" AND {condition(when.args['condition'], visible)}"
        acted.append(keep([applies]))
        if isinstance(action, exp.Update):
            values = assignments(table, action, visible)
            kept = keep([row_id, *(f"if({applies}, {value}, NULL)" for value in values.values())])
            writes.append((update_rows, values, f"SELECT {kept} FROM merged WHERE {acted[-1]}"))
        elif isinstance(action, exp.Insert):
            values = [translate(value, visible) for value in action.expression.expressions]
            rows = f"SELECT {keep(it.sql for it in values)} FROM merged WHERE {acted[-1]}"
            columns = [column.name for column in action.this.expressions]
            writes.append((insert_rows, columns, Query(rows, [("", it.type) for it in values])))
        else:
            raise Unsupported(when.sql("tsql"))
    returning = node.args.get("returning")
    outputs = select_list(returning.expressions, source_scope) if returning else []
    output = f"SELECT {keep(value.sql for _, value in outputs)} FROM merged WHERE {' OR '.join(acted)}"

    listed = ", ".join(f"{sql} AS kept{at}" for at, sql in enumerate(selected))
    joined = f"{incoming} LEFT JOIN {target} ON {condition(node.args['on'], scope)}"
    database.run(f"CREATE OR REPLACE TABLE merged AS {prefix}SELECT {listed} FROM {joined}")
    database.row_count = sum(write(database, table, columns, rows) for write, columns, rows in writes)
    database.check_indexes(table)
    return Query(output, [(name, value.type) for name, value in outputs])
