"""The input contract, read from the dbt source definitions in `models/inputs`."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import yaml

from aeromart.project import PROJECT_DIR
from aeromart.quoting import quote_literal

#: The table whose columns the user defines, and its column that stores them as a JSON object.
CUSTOM_TABLE, CUSTOM_VALUES = "custom_features", "feature_values"


@dataclass(frozen=True)
class Column:
    name: str
    data_type: str
    required: bool = False
    min: float | None = None
    max: float | None = None
    #: Whether the column is part of the table's primary key.
    key: bool = False
    #: Whether the user defined it. If its type is `varchar`, its cells may also be numbers or booleans.
    is_custom: bool = False

    @property
    def is_time(self) -> bool:
        return self.data_type in ("timestamptz", "date")


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def key(self) -> list[str]:
        """Empty for the sample tables (`tracks`, `recorder`), which dbt models deduplicate."""
        return [column.name for column in self.columns if column.key]

    @property
    def is_samples(self) -> bool:
        return not self.key

    def is_sampled(self, column: Column) -> bool:
        """Whether one row of a file may hold several samples of `column`."""
        return self.name == "recorder" and column.data_type in ("double", "boolean") and column.name != "elapsed_s"

    def get_column(self, name: str) -> Column:
        if self.name == CUSTOM_TABLE and name not in self.names:
            return Column(name, "double", is_custom=True)
        return self.columns[self.names.index(name)]

    def with_custom_columns(self, columns: Iterable[Column]) -> Table:
        """Returns CUSTOM_TABLE as a feed has it, with `columns` in place of CUSTOM_VALUES."""
        return Table(self.name, (*(column for column in self.columns if column.key), *columns))

    def build_column_sql(self, name: str) -> str:
        """Returns SQL that reads the column `name` from the table's parsed rows."""
        is_custom = self.get_column(name).is_custom
        return f"json_extract_string({CUSTOM_VALUES}, {quote_literal('/' + name)})" if is_custom else name


@cache
def load_contract() -> dict[str, Table]:
    """Returns the input tables by name in load order.

    `airports` is first, because local times depend on it. A live refresh selects rows by the flights of earlier tables.
    """
    tables = {}
    for path in sorted((PROJECT_DIR / "models" / "inputs").glob("[!_]*.yml")):
        (table,) = yaml.load(path.read_bytes(), yaml.CSafeLoader)["sources"][0]["tables"]
        columns = (
            Column(column["name"], column["data_type"], **column.get("config", {}).get("meta", {}))
            for column in table["columns"]
        )
        tables[table["name"]] = Table(table["name"], tuple(columns))
    ranks = {"airports": -2, "flights": -1, CUSTOM_TABLE: 1}
    return dict(sorted(tables.items(), key=lambda item: ranks.get(item[0], 0)))
