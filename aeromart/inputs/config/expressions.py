"""The `where` and `sql` settings: the only user-supplied text that is executed as SQL."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from hashlib import sha256
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from aeromart.quoting import quote_identifier

#: Syntax node classes that compute a value from one row. Subqueries, windows and parameters are excluded.
_ALLOWED_NODE_CLASSES = {
    "BETWEEN", "CASE", "CAST", "COLLATE", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION", "LAMBDA",
    "OPERATOR", "TYPE",
}  # fmt: skip
#: Functions that read the time, the environment or the catalog, which would make loading non-deterministic.
_IMPURE_FUNCTIONS = re.compile(
    r"get_?(env|variable|current.*|block_size)|(current|pg|json_(de)?serialize)_.*|now|today|ago|unnest|in_search_path"
)
#: Both limits are checked before binding, which recurses.
MAX_LENGTH, MAX_DEPTH = 20_000, 100
_DEPTH_MESSAGE = f"the expression is nested deeper than the limit of {MAX_DEPTH} levels."
_NUMERIC_TYPE = re.compile("U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?$|DOUBLE|FLOAT|DECIMAL")


@dataclass(frozen=True)
class Expression:
    text: str
    #: The headers that the expression references.
    headers: tuple[str, ...]
    #: Whether the result type is numeric. A text result is parsed with the file's locale format.
    is_number: bool = False

    def create_macro(self, connection: DuckDBPyConnection, data_type: str | None) -> str:
        """Returns the name of a new macro that maps the cells of `headers` to `{value: ...}`, or to null on error."""
        name = f"setting_{sha256(f'{data_type} {self.text}'.encode()).hexdigest()[:16]}"
        cells = ", ".join(map(quote_identifier, self.headers))
        body = f"try(struct_pack(value := ({self.text}\n){f'::{data_type}' if data_type else ''}))"
        connection.execute(f"create or replace temp macro {name}({cells}) as {body}")
        return name


@cache
def parse_expression(text: str) -> Expression:
    """Raises ValueError unless `text` is a single scalar expression over varchar cells."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"the expression has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    config: dict[str, Any] = {"enable_external_access": False, "autoload_known_extensions": False, "threads": 1}
    with duckdb.connect(config=config) as connection:
        nodes = list(_walk_nodes(tree := _parse_syntax_tree(connection, text)))
        for node in nodes:
            if node["class"] not in _ALLOWED_NODE_CLASSES or _is_impure_call(node):
                construct = node.get("function_name") or f"a {node['class'].lower().replace('_', ' ')}"
                raise ValueError(f"{text} uses {construct}. It may only compute a value from the cells of one row.")
        lambdas = [node for node in nodes if node["class"] == "LAMBDA"]
        parameters = {name.lower() for node in lambdas for name in _list_column_names(node["lhs"])}
        headers = {name.lower(): name for name in _list_column_names(tree) if name.lower() not in parameters}
        expression = Expression(text, tuple(headers.values()))
        try:
            cells = ", ".join(["cell"] * len(headers))
            call = f"{expression.create_macro(connection, None)}({cells})"
            # The `where` clause makes DuckDB reject aggregates, which the select list alone would accept.
            result = connection.execute(f"select {call}.value from (values ('')) t(cell) where {call} is null")
            result_type = str(result.description[0][1])
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].partition(": ")[2]
            raise ValueError(
                f"{text} cannot be computed: {cause} Cells are text: cast them, as in Fuel::double."
            ) from None
    return replace(expression, is_number=bool(_NUMERIC_TYPE.match(result_type)))


def _is_impure_call(node: dict[str, Any]) -> bool:
    name = node.get("function_name", "").lower()
    argument_count = len(node.get("arguments", []))
    if name == "age":
        # With one argument, it subtracts that from the current date.
        return argument_count < 2
    return bool(_IMPURE_FUNCTIONS.fullmatch(name) or (name and not argument_count and name in _list_state_functions()))


@cache
def _list_state_functions() -> set[str]:
    """A function without parameters, other than pi(), can only return the clock or other state.

    The catalog's `stability` column is no guide: it classes date arithmetic with the clock, and age(x) as consistent.
    """
    query = """select lower(function_name) from duckdb_functions()
        where function_type in ('scalar', 'macro') and function_name != 'pi'
        group by all having bool_and(len(parameters) = 0 and varargs is null)"""
    with duckdb.connect() as connection:
        return {name for (name,) in connection.execute(query).fetchall()}


def _parse_syntax_tree(connection: DuckDBPyConnection, text: str) -> Any:
    """`text` must parse both with and without parentheses, so that it can neither close one nor add a clause."""
    for query in (f"select {text}\n", f"select ({text}\n)"):
        ((serialized,),) = connection.execute("select json_serialize_sql(?)", [query]).fetchall()
        try:
            parsed = json.loads(serialized)
        except RecursionError:
            raise ValueError(_DEPTH_MESSAGE) from None
        if "max_expression_depth" in parsed.get("error_message", ""):
            raise ValueError(_DEPTH_MESSAGE)
        if parsed["error"]:
            raise ValueError(
                f"{text} is not one SQL expression: {parsed['error_message'].splitlines()[0]}. "
                """Write text as 'CNL', and a header that has spaces or is a SQL keyword as "Lcl Date"."""
            )
    return parsed["statements"]


def _walk_nodes(tree: Any) -> Iterator[dict[str, Any]]:
    """Yields the expression nodes of `tree` in pre-order. Raises ValueError for a node deeper than MAX_DEPTH."""
    pending = [(tree, 0)]
    while pending:
        value, depth = pending.pop()
        if isinstance(value, dict) and "class" in value:
            if (depth := depth + 1) > MAX_DEPTH:
                raise ValueError(_DEPTH_MESSAGE)
            yield value
        children = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
        pending += [(child, depth) for child in reversed(children)]


def _list_column_names(tree: Any) -> list[str]:
    return [node["column_names"][0] for node in _walk_nodes(tree) if node["class"] == "COLUMN_REF"]
