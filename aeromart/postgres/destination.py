"""Validates the URL and schema of an export."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from aeromart_ml.errors import UserError

DEFAULT_SCHEMA = "aeromart"
#: PostgreSQL silently truncates a longer identifier.
MAX_IDENTIFIER_BYTES = 63


def validate_url(url: str) -> None:
    """Accepts only a PostgreSQL URL that is known to hold no password."""
    # Imported here so that --help does not load pydantic.
    from aeromart.inputs.config.database_address import POSTGRES_ADDRESS
    from aeromart.inputs.config.yaml_file import PASSWORD_ADVICE

    if not POSTGRES_ADDRESS.fullmatch(url):
        raise UserError(
            "Write the database as postgresql://USER@HOST/DATABASE. The URL is not shown, because it may contain a "
            f"password. {PASSWORD_ADVICE}"
        )


def is_connection_string(target: str) -> bool:
    """Whether `target` is meant as a database, even a mistyped one, and so must not become a directory's name."""
    return bool(re.search(r"(?i)://|^postgres(ql)?:|(password|pwd)\s*=", target))


def may_contain_password(argument: str) -> bool:
    """A URL with neither a user nor a query, such as that of a Spark master, has none."""
    return is_connection_string(argument) and bool(re.search(r"(?i)[@?]|(password|pwd)\s*=", argument))


@dataclass(frozen=True)
class Destination:
    """A schema in a PostgreSQL database. `url` has no password, so messages can include it."""

    url: str
    schema: str = DEFAULT_SCHEMA

    def __post_init__(self) -> None:
        validate_url(self.url)
        if not 0 < len(self.schema.encode()) <= MAX_IDENTIFIER_BYTES:
            raise UserError(f"--schema is {self.schema!r}. Give a name of 1 to {MAX_IDENTIFIER_BYTES} bytes.")
        if not (find_spec("psycopg") and find_spec("pgpq")):
            raise UserError("An export to PostgreSQL needs a driver. Install aeromart[postgres].")

    def __str__(self) -> str:
        return f"schema {self.schema} of {self.url}"


def parse_destination(url: str | None, schema: str | None) -> Destination | None:
    """Returns the destination that a command's arguments name, if any."""
    if url is not None:
        return Destination(url, DEFAULT_SCHEMA if schema is None else schema)
    if schema is not None:
        raise UserError("--schema applies only to an export to PostgreSQL. Give a postgresql:// URL, or leave it out.")
    return None
