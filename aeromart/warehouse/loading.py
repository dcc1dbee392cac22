"""The first step of every build: it reads the settings and loads the data directory into the `inputs` schema."""

import atexit
import os
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from aeromart.inputs.airports import load_airports
from aeromart.inputs.config.methods import check_methods
from aeromart.inputs.config.settings import read_settings
from aeromart.inputs.load import Loader, load_directory
from aeromart.warehouse.connection import check_format, get_database_path, read_build_settings, write_table
from aeromart.warehouse.files import link_last_build
from aeromart.warehouse.history import read_history
from aeromart.warehouse.options import Options
from aeromart.warehouse.publish import create_work_directory
from aeromart.warehouse.settings_table import build_settings_table
from aeromart.warehouse.variables import check_model_inputs, parse_settings_variable
from aeromart_ml.errors import UserError


def load_build_inputs(session: DuckDBPyConnection, **dbt_variables: Any) -> pa.Table:
    options = Options.from_environment(**dbt_variables)
    check_model_inputs(options)
    check_format(session)
    if options.memory_limit:
        session.execute("set memory_limit = ?", [f"{int(options.memory_limit)} bytes"])
        session.execute("set write_buffer_row_group_count = 1")
    with TemporaryDirectory() as scratch:
        data_dir = options.data_dir or Path(scratch)
        if options.data_dir is None and options.demo and not options.model_inputs:
            from aeromart.demo import write_demo

            write_demo(data_dir)
        elif options.data_dir is None and not options.model_inputs and not _has_database_feed(options):
            raise UserError(
                "aeromart has no input. Set the variable data_dir to your directory of files, or aeromart_inputs to "
                "your own models. `demo: true` builds a simulated airline."
            )
        if not (options.warehouse or os.environ.get("AEROMART_WAREHOUSE")) and (path := get_database_path(session)):
            link_last_build(Path(path))
        return load_inputs(session, options.model_copy(update={"data_dir": data_dir})).list_files()


def load_inputs(session: DuckDBPyConnection, options: Options, cache_dir: Path | None = None, **live: Any) -> Loader:
    """`cache_dir` defaults to the warehouse's. `live` holds the keyword arguments of `load_directory`."""
    assert options.data_dir is not None
    if options.watched_from:
        _check_can_watch(session)
    settings = parse_settings_variable(options) if options.settings_yaml else read_settings(options.data_dir)
    _check_simulated_flag(session, settings.is_simulated)
    if not options.watched_from:
        check_methods(settings)
    write_table(session, "inputs.settings", build_settings_table(settings, options, read_history(session)))
    load_airports(session)
    return load_directory(
        session,
        options.data_dir,
        settings,
        cache_dir or _get_cache_dir(session, options),
        is_cached=not options.full_refresh,
        may_be_empty=bool(options.model_inputs),
        **live,
    )


def _has_database_feed(options: Options) -> bool:
    return bool(options.settings_yaml) and parse_settings_variable(options).has_database


def _check_can_watch(session: DuckDBPyConnection) -> None:
    """A watch reads only the data directory, so it would log forecasts from other inputs or settings than the build."""
    if read_build_settings(session).get("uses_dbt_variables"):
        raise UserError(
            "This warehouse was built with the dbt variable aeromart_inputs or aeromart_settings, which a watch "
            "cannot read. Refresh it with `dbt build`, and then run `aeromart board`."
        )


def _get_cache_dir(session: DuckDBPyConnection, options: Options) -> Path:
    """In the warehouse's work directory. A database in memory gets one that lasts as long as the process."""
    if not (warehouse := options.warehouse or get_database_path(session)):
        atexit.register(rmtree, directory := mkdtemp(), ignore_errors=True)
        return Path(directory)
    return create_work_directory(Path(warehouse)) / "cache"


def _check_simulated_flag(session: DuckDBPyConnection, is_simulated: bool) -> None:
    """Otherwise simulated models could score real flights, and simulated advice enter a real log."""
    if read_build_settings(session).get("is_simulated", is_simulated) != is_simulated:
        stored, loaded = ("real", "simulated") if is_simulated else ("simulated", "real")
        raise UserError(
            f"This warehouse holds {stored} data, and these files are {loaded} (is_simulated in aeromart.yml). "
            "Build them into another warehouse file."
        )
