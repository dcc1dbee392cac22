"""What each build inherits from the last through `inputs.settings`: the warehouse's ID, and where its history ends."""

from dataclasses import dataclass
from datetime import datetime
from uuid import uuid4

from duckdb import DuckDBPyConnection

from aeromart.warehouse.connection import has_table, read_build_settings


@dataclass(frozen=True)
class History:
    #: Random, and assigned by the first build. Pending log entries carry it.
    warehouse_id: str
    #: The latest watermark of the earlier builds. A build with an earlier `as_of` is a replay.
    until_at: datetime | None

    def is_replay(self, as_of: datetime | None) -> bool:
        return as_of is not None and self.until_at is not None and as_of < self.until_at


def read_history(session: DuckDBPyConnection) -> History:
    """Must be called before the build replaces `inputs.settings`."""
    settings = read_build_settings(session)
    has_build = has_table(session, "marts", "build_info")
    inputs = session.sql("from marts.build_info").to_arrow_table().to_pylist() if has_build else []
    # Format 1 has no clock_at.
    watermarks = [row.get("clock_at", row["latest_fact_at"]) for row in inputs]
    # Only a build without `as_of` moves the end back, as when files with wrong dates have been removed.
    if settings.get("as_of") or not any(watermarks):
        watermarks.append(settings.get("history_until_at"))
    return History(settings.get("warehouse_id") or uuid4().hex, max(filter(None, watermarks), default=None))


def read_warehouse_id(connection: DuckDBPyConnection) -> str | None:
    """Returns None for a warehouse that is new, or of format 1 or 2."""
    return read_build_settings(connection).get("warehouse_id")


def describe_replay(connection: DuckDBPyConnection) -> list[str]:
    """Returns a warning if the last build was a replay."""
    settings = read_build_settings(connection)
    if not settings.get("is_replay"):
        return []
    return [
        f"--as-of is before {settings['history_until_at']:%Y-%m-%d %H:%M} UTC, which this warehouse has already "
        "reached, so the build replaced no model and logged no forecast. To train and forecast as of that time, "
        "build into another --warehouse."
    ]
