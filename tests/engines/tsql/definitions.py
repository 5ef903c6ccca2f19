"""CREATE, ALTER, DROP and sp_rename."""

from dataclasses import replace

from sqlglot import exp

from .conversions import stored
from .database import Index
from .errors import SqlError, Unsupported
from .expressions import translate
from .queries import as_table, filter_clause, names, query, source
from .syntax import parse_table, quote
from .values import Claim, Value, comparable, declared


def define(node, scope):
    database = scope.database
    match node, node.args["kind"]:
        case exp.Create(this=exp.Schema()), "TABLE" if not node.expression:
            create_table(node.this.this, node.this.expressions, database)
        case exp.Create(this=exp.Table()), "TABLE":
            create_from(node.this, node.expression, scope)
        case exp.Create(), "INDEX" | "NONCLUSTERED INDEX" | "CLUSTERED INDEX":
            create_index(node.this, node.args.get("unique"), scope)
        case exp.Alter(), "TABLE":
            for action in node.args["actions"]:
                alter = {exp.AlterColumn: alter_column, exp.Drop: drop_column}.get(type(action), add_column)
                alter(database.table(node.this), action, database.collation, database)
        case exp.Drop(), "TABLE":
            for name in node.args["tables"]:
                if database.has(name) or not node.args.get("exists"):
                    database.table(name)
                    database.drop(database.path(name))
        case exp.Drop(), "INDEX":
            name, indexes = node.args["tables"][0].name, database.table(node.args["cluster"].this).indexes
            if not indexes.pop(database.key(name), None) and not node.args.get("exists"):
                raise SqlError(f"there is no index {name}")
        case _:
            raise Unsupported(node.sql("tsql"))


def create_table(name, columns, database):
    table, is_temporary = database.add(name), database.path(name)[0] == "#"
    collation = database.product.temporary_collation if is_temporary else database.collation
    declarations = [declare_column(table, column, collation, database) for column in columns]
    database.run(f"CREATE TABLE {table.sql} ({', '.join(declarations)})")


def create_from(name, select, scope):
    rows = query(select, scope)
    columns = [(column, replace(kind, claim=Claim.COLUMN)) for column, kind in as_table(rows.columns, name, scope)]
    table = scope.database.add(name)
    table.columns = dict(columns)
    create = f"CREATE TABLE {table.sql} AS FROM ({rows.sql}) AS selected({names(columns)})"
    ((scope.database.row_count,),) = scope.database.run(create)


def column_type(node, collate, collation, database):
    collation = database.collation_named(collate.name) if collate else collation
    return replace(declared(node, collation, 1), claim=Claim.COLUMN)


def declare_column(table, node, collation, database):
    """Notes the column, and returns its declaration for DuckDB."""
    collate, required = node.find(exp.CollateColumnConstraint), node.find(exp.NotNullColumnConstraint)
    if database.key(node.name) in map(database.key, table.columns):
        raise SqlError(f"the column {node.name} is there already")
    kind = table.columns[node.name] = column_type(node.kind, collate and collate.this, collation, database)
    if identity := node.find(exp.GeneratedAsIdentityColumnConstraint, exp.AutoIncrementColumnConstraint):
        if any(number.name != "1" for number in identity.find_all(exp.Literal)):
            raise Unsupported(identity.sql("tsql"))
        table.identity = node.name
    if node.find(exp.PrimaryKeyColumnConstraint):
        table.indexes["primary key"] = Index({node.name}, duplicates(table.sql, [Value(quote(node.name), kind)]))
    return f"{quote(node.name)} {kind.storage}{' NOT NULL' * bool(required and not required.args.get('allow_null'))}"


def add_column(table, node, collation, database):
    declaration = declare_column(table, node, collation, database)
    if table.identity == node.name:
        database.run(f"ALTER TABLE {table.sql} ADD COLUMN {declaration.removesuffix(' NOT NULL')}")
        numbers = f"SELECT rowid AS id, row_number() OVER () AS number FROM {table.sql}"
        fill = f"UPDATE {table.sql} SET {quote(node.name)} = n.number FROM ({numbers}) n WHERE {table.sql}.rowid = n.id"
        ((table.last_identity,),) = database.run(fill)
    else:
        database.run(f"ALTER TABLE {table.sql} ADD COLUMN {declaration}")


def drop_column(table, node, _collation, database):
    name = database.column_name(table, node.args["tables"][0].name)
    if any(name in index.columns for index in table.indexes.values()):
        raise SqlError(f"an index depends on the column {name}")
    database.run(f"ALTER TABLE {table.sql} DROP COLUMN {quote(name)}")
    del table.columns[name]
    table.identity = None if table.identity == name else table.identity


def alter_column(table, node, collation, database):
    name = database.column_name(table, node.name)
    old, new = table.columns[name], column_type(node.args["dtype"], node.args.get("collate"), collation, database)
    only_grows = new.is_text and new == replace(old, size=new.size) and (new.size or 0) >= (old.size or 0) > 0
    if not only_grows and any(name in index.columns for index in table.indexes.values()):
        raise SqlError(f"an index depends on the column {name}")
    table.columns[name], alter = new, f"ALTER TABLE {table.sql} ALTER {quote(name)}"
    database.run(f"{alter} TYPE {new.storage} USING {stored(Value(quote(name), old), new)}")
    database.run(f"{alter} {'SET' if node.args.get('allow_null') is False else 'DROP'} NOT NULL")


def duplicates(rows, keys):
    return f"SELECT 1 FROM {rows} GROUP BY {', '.join(map(comparable, keys))} HAVING count(*) > 1"


def create_index(node, is_unique, scope):
    database, parameters = scope.database, node.args["params"]
    table, (rows, scope) = database.table(node.args["table"]), source(node.args["table"], scope)
    keys = [translate(key.this, scope) for key in parameters.args["columns"]]
    if any(key.type.is_text and key.type.size is None for key in keys):
        raise SqlError(f"a MAX column cannot be a key of the index {node.name}")
    if database.key(node.name) in table.indexes:
        raise SqlError(f"the index {node.name} is there already")
    columns = {database.column_name(table, column.name) for column in parameters.find_all(exp.Column)}
    rows += filter_clause(parameters, "where", scope)
    table.indexes[database.key(node.name)] = Index(columns, duplicates(rows, keys) if is_unique else None)
    database.check_indexes(table)


def rename_column(database, old, new):
    """`old` is a qualified name, and `new` is taken letter for letter, brackets and all."""
    *path, column = parse_table(old).parts
    table = database.table(exp.Table(**dict(zip(("this", "db"), reversed(path), strict=False))))
    name = database.column_name(table, column.name)
    database.run(f"ALTER TABLE {table.sql} RENAME {quote(name)} TO {quote(new)}")
    table.columns = {new if it == name else it: kind for it, kind in table.columns.items()}
    table.identity = new if table.identity == name else table.identity
    for index in table.indexes.values():
        if name in index.columns:
            index.columns = index.columns - {name} | {new}
            index.duplicates = index.duplicates and index.duplicates.replace(quote(name), quote(new))
