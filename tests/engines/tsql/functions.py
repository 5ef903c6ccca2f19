"""T-SQL's functions, over arguments that are already translated."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

from .conversions import as_bytes, as_text, convert, fit
from .errors import SqlError, Unsupported
from .values import BIGINT, INT, Type, Value, common, comparable, compare, resolved

AGGREGATES = {"COUNT", "COUNT_BIG", "SUM", "MIN", "MAX"}
UNITS = {"DAY", "HOUR", "MINUTE", "SECOND", "MILLISECOND", "MICROSECOND"}


def call(name, arguments, collation, over=""):
    """`collation` is the database's, and `over` the window of an aggregate or ranking function."""
    listed = ", ".join(argument.sql for argument in arguments)
    match name, arguments:
        case (("COUNT" | "COUNT_BIG"), [] | [_]) | (("ROW_NUMBER" | "RANK" | "DENSE_RANK"), []):
            return Value(f"{name.removesuffix('_BIG')}({listed}){over}", INT if name == "COUNT" else BIGINT)
        case (("SUM" | "MIN" | "MAX"), [value]) if value.type.name == "BIT":
            raise SqlError(f"a BIT is invalid for {name}")
        case (("MIN" | "MAX"), [value]) if value.type.is_text:
            return Value(f"arg_{name}({listed}, {comparable(value)}){over}", value.type)
        case (("SUM" | "MIN" | "MAX" | "LAG" | "LEAD" | "FIRST_VALUE" | "LAST_VALUE"), [value, *_]):
            return Value(f"{name}({listed}){over}", value.type)
        case _ if over:
            raise Unsupported(f"{name} over a window")
        case "COALESCE", [_, _, *_]:
            return Value(f"COALESCE({listed})", common(argument.type for argument in arguments))
        case "ISNULL", [value, fallback]:
            return Value(f"COALESCE({value.sql}, {convert(fallback, value.type).sql})", value.type)
        case "NULLIF", [value, other]:
            return Value(f"if({compare(value, '=', other).sql}, NULL, {value.sql})", value.type)
        case "IIF", [_, then, otherwise]:
            return Value(f"if({listed})", common([then.type, otherwise.type]))
        case ("ABS", [value]) | ("ROUND", [value, _]):
            return Value(f"{name}({listed})", value.type)
        case (("UPPER" | "LOWER"), [value]) if value.type.is_text:
            return Value(f"{name}({listed})", resolved(value.type))
        case (("TRIM" | "LTRIM" | "RTRIM"), [value]) if value.type.is_text:
            return Value(f"{name}({listed}, ' ')", value.type)
        case "LEFT", [value, _] if value.type.is_text:
            return Value(f"left({listed})", value.type)
        case "SUBSTRING", [value, _, _] if value.type.is_text:
            return Value(f"substring({listed})", value.type)
        case "REPLACE", [value, _, _] if "_BIN2" in value.type.collation:
            return Value(f"replace({listed})", resolved(common(argument.type for argument in arguments)))
        case (("YEAR" | "MONTH" | "DAY"), [value]) if value.type.name.startswith("DATE"):
            return Value(f"{name}({listed})", INT)
        case "DATEFROMPARTS", [_, _, _]:
            return Value(f"make_date({listed})", Type("DATE"))
        case "NEWID", []:
            return Value("uuid()", Type("UUID"))
        case "LEN", [value] if value.type.is_text:
            return Value(f"length(rtrim({listed}, ' '))", INT)
        case "DATALENGTH", [value]:
            return Value(f"octet_length({as_bytes(value)})", INT)
        case (("CHAR" | "NCHAR"), [_]):
            return Value(f"chr({listed})", Type(name.replace("CHAR", "VARCHAR"), 1, collation=collation))
        case (("CONCAT" | "CONCAT_WS"), _):
            if not 2 + (name == "CONCAT_WS") <= len(arguments) <= 254:
                raise SqlError(f"{name} cannot take {len(arguments)} arguments")
            texts = [as_text(argument, collation) for argument in arguments]
            separators = texts[:1] * len(texts) if name == "CONCAT_WS" else []
            return joined(f"{name}({', '.join(text.sql for text in texts)})", texts + separators)
        case "HASHBYTES", [Value("'SHA2_256'"), value]:
            return Value(f"unhex(sha256({as_bytes(value)}))", Type("VARBINARY", 32))
        case "SWITCHOFFSET", [value, Value("0" | "'+00:00'")] if value.type.name.startswith("DATE"):
            # No type here has an offset, and a time without one is taken for UTC.
            return convert(value, Type("DATETIME2", 7))
        case (("SYSUTCDATETIME" | "SYSDATETIME"), []):
            # The server is not in UTC, so that the wrong clock shows.
            now = datetime.now(UTC) + timedelta(hours=0 if "UTC" in name else 9)
            return Value(f"TIMESTAMP '{now:%F %T.%f}'", Type("DATETIME2", 7))
    raise Unsupported(f"{name}({', '.join(argument.type.name for argument in arguments)})")


def joined(sql, texts):
    """A concatenation, which is cut at 8,000 bytes unless one of its parts is MAX."""
    kind = common(text.type for text in texts)
    kind = replace(kind, name="VARCHAR") if kind.name == "CHAR" else kind
    if kind.size is None:
        return Value(sql, kind)
    size, longest = sum(text.type.size for text in texts), 8000 // kind.unit
    kind = replace(kind, size=min(size, longest))
    return Value(fit(sql, kind) if size > longest else sql, kind)


def date_add(unit, count, time):
    if unit not in UNITS or not time.type.name.startswith("DATE"):
        raise Unsupported(f"DATEADD({unit}) on a {time.type.name}")
    if time.type.name == "DATE" and unit != "DAY":
        raise SqlError(f"DATEADD({unit}) is not supported for a DATE")
    return convert(Value(f"({time.sql} + to_{unit}s({count.sql}))", time.type), time.type)
