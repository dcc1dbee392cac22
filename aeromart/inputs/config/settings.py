"""The settings of aeromart.yml."""

import re
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError, create_model, field_validator
from pydantic_core import ErrorDetails

from aeromart.inputs.config.mapping import FileFormat, TableMapping
from aeromart.inputs.config.yaml_file import load_yaml_file
from aeromart.inputs.contract import load_contract
from aeromart.tasks import TASKS
from aeromart_ml.errors import UserError, suggest_choice
from aeromart_ml.settings import load_settings_class

SETTINGS_FILE = "aeromart.yml"
MAX_REPORTED_ERRORS = 20
#: Keys and values of other forms are left out of messages, because they may be part of a misplaced connection string.
_QUOTABLE_TEXT = re.compile(r"[\w .,%+-]{0,60}")

Feeds = Annotated[list[TableMapping], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]


_SECTIONS: dict[str, Any] = {task: (load_settings_class(task), load_settings_class(task)()) for task in TASKS}
#: The file format settings, and a section for each declared task.
_SettingsBase: type[FileFormat] = create_model("_SettingsBase", __base__=FileFormat, **_SECTIONS)


class Settings(_SettingsBase):
    is_simulated: bool = Field(False, description="Label every figure as coming from simulated or modelled data.")
    tables: dict[str, Feeds] = Field({}, description="For each input table, one feed or a list of feeds.")

    @field_validator("tables")
    @classmethod
    def _validate_tables(cls, tables: dict[str, Feeds]) -> dict[str, Feeds]:
        for name, feeds in tables.items():
            if name not in load_contract():
                raise ValueError(f"there is no table {name}. {suggest_choice(name, load_contract())}")
            for mapping in feeds:
                mapping.check_contract(load_contract()[name])
        return tables

    @property
    def has_database(self) -> bool:
        return any(mapping.database for feeds in self.tables.values() for mapping in feeds)

    @property
    def tasks_by_custom_feature(self) -> dict[str, str]:
        """Maps each custom feature that a task lists to one such task."""
        return {name: task for task in TASKS for name in getattr(self, task).custom_features}

    def get_mappings(self, table: str) -> list[TableMapping]:
        return [self.apply_defaults(mapping) for mapping in self.tables.get(table) or [TableMapping()]]

    def apply_defaults(self, mapping: TableMapping) -> TableMapping:
        """Returns `mapping` with its unset format settings copied from the top level of the file."""
        unset = FileFormat.model_fields.keys() - mapping.model_fields_set
        unset -= {"encoding", "delimiter", "decimal_mark"} if mapping.database else set()
        return mapping.model_copy(update={name: getattr(self, name) for name in unset})


def read_settings(data_dir: Path) -> Settings:
    path = data_dir / SETTINGS_FILE
    if not path.exists():
        for candidate in data_dir.glob("*.[yY]*[mM][lL]*"):
            if candidate.is_file() and get_close_matches(candidate.name.lower(), [SETTINGS_FILE], cutoff=0.85):
                raise UserError(f"{candidate} would not be read. Rename it to {SETTINGS_FILE}, or move it away.")
        return Settings()
    return validate_settings(load_yaml_file(path) or {}, str(path), data_dir)


def validate_settings(values: object, source: str, data_dir: Path | None) -> Settings:
    """`source` names the file or variable that `values` came from, for error messages."""
    try:
        return Settings.model_validate(values, context=data_dir)
    except ValidationError as error:
        messages = (f"{source}: {_format_error(details)}" for details in error.errors()[:MAX_REPORTED_ERRORS])
        raise UserError("\n".join(messages)) from None


def _format_error(details: ErrorDetails) -> str:
    # pydantic ends the location of an invalid dict key with a marker.
    path = [key for key in details["loc"] if key != "[key]"]
    keys = [key if _QUOTABLE_TEXT.fullmatch(key) else "(a key)" for key in path if isinstance(key, str)]
    feed = "".join(f" (feed {key + 1})" for key in details["loc"][2:3] if isinstance(key, int) and key)
    location = ".".join(keys) + feed or "the file"
    if details["type"] == "extra_forbidden":
        return f"{location} is not a setting. {suggest_choice(keys[-1], _list_setting_names(keys[:-1]))}"
    if details["type"] == "value_error":
        return f"under {location}, {details['ctx']['error']}"
    if details["type"] == "missing":
        return f"{location} is required."
    if details["type"] in ("model_type", "dict_type"):
        return f"{location} must contain `name: value` lines."
    if "database" in keys:
        return f"{location} must be one address or file."
    if details["type"] == "string_type" and isinstance(details["input"], int | float | date):
        return f"{location} must be text, and YAML has read it as {details['input']}. Put quotes around it."
    is_quotable = isinstance(value := details["input"], str | int | float) and _QUOTABLE_TEXT.fullmatch(str(value))
    return f"{location} is {repr(value) if is_quotable else 'not valid'}. {details['msg']}."


def _list_setting_names(keys: list[str]) -> Iterable[str]:
    """Lists the valid setting names in the section at the path `keys`."""
    section: type[BaseModel] = Settings
    for key in keys:
        if field := section.model_fields.get(key):
            annotations = [field.annotation]
            while not (isinstance(annotation := annotations.pop(0), type) and issubclass(annotation, BaseModel)):
                annotations += get_args(annotation)
            section = annotation
    return [field.alias or name for name, field in section.model_fields.items()]
