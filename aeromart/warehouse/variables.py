"""Validates the dbt variables `aeromart_settings` and `aeromart_inputs`, which a user of the package sets."""

import yaml

from aeromart.inputs.config.settings import SETTINGS_FILE, Settings, validate_settings
from aeromart.inputs.config.yaml_file import load_yaml
from aeromart.inputs.contract import load_contract
from aeromart.warehouse.options import Options
from aeromart_ml.errors import UserError, suggest_choice

SETTINGS_VARIABLE = "aeromart_settings"


def check_model_inputs(options: Options) -> None:
    """A misspelled key would otherwise leave its input empty without an error."""
    for table in filter(None, options.model_inputs.split(",")):
        if table not in load_contract():
            raise UserError(f"aeromart_inputs: there is no table {table}. {suggest_choice(table, load_contract())}")


def parse_settings_variable(options: Options) -> Settings:
    """dbt has already applied YAML's type rules, so a number or boolean where text is expected is rejected.

    Converting it back would turn `NO` into "false" and `0755` into "493".
    """
    # This applies the limits and the password check of the settings file.
    load_yaml(options.settings_yaml.encode(), SETTINGS_VARIABLE)
    values = yaml.safe_load(options.settings_yaml)
    if not isinstance(values, dict):
        raise UserError(f"{SETTINGS_VARIABLE} must contain `name: value` lines, like {SETTINGS_FILE}.")
    if options.data_dir and (options.data_dir / SETTINGS_FILE).exists():
        raise UserError(
            f"Both {SETTINGS_VARIABLE} and {options.data_dir / SETTINGS_FILE} have settings. Keep them in one of these."
        )
    settings = validate_settings(values, SETTINGS_VARIABLE, options.data_dir)
    for table, feeds in settings.tables.items():
        file_settings = sorted({name for feed in feeds for name in feed.model_fields_set} - {"max_refused_pct"})
        if file_settings and table in options.model_inputs.split(","):
            raise UserError(
                f"{SETTINGS_VARIABLE}: tables.{table}.{file_settings[0]} does not apply, because aeromart_inputs "
                f"replaces {table}. Filter, rename and convert its rows in your model."
            )
    return settings
