"""The CLI entry point. Each command imports its dependencies when it runs, so that --help starts quickly."""

import gc
import sys

import typer

from aeromart.cli import (
    backtest,
    board,
    build,
    check,
    demo,
    docs,
    explain,
    export,
    import_files,
    predict,
    report,
    spark,
    status,
    study,
    watch,
)
from aeromart.postgres.destination import may_contain_password, validate_url
from aeromart_ml.errors import UserError

OPENMP_MISSING_MESSAGE = (
    "XGBoost could not be loaded, because it needs OpenMP. On macOS run `brew install libomp`, and on Linux install "
    "libgomp. The warehouse has not been changed."
)

app = typer.Typer(
    help="A warehouse for airline operations that predicts trip fuel, delay, arrival time and long landings.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command("demo")(demo.run_command)
app.command("import")(import_files.run_command)
app.command("check")(check.run_command)
app.command("build")(build.run_command)
app.command("watch")(watch.run_command)
app.command("predict")(predict.run_command)
app.command("board")(board.run_command)
app.command("status")(status.run_command)
app.command("report")(report.run_command)
app.command("explain")(explain.run_command)
app.command("export")(export.run_command)
app.command("docs")(docs.run_command)
app.command("study")(study.run_command)
app.command("backtest")(backtest.run_command)
app.command("spark")(spark.run_command)


def main() -> None:
    # dbt allocates millions of small objects. With a low threshold, garbage collection takes a fifth of its run time.
    gc.set_threshold(200_000)
    try:
        # A usage error echoes a misplaced argument, so this comes before parsing.
        for url in filter(may_contain_password, sys.argv[1:]):
            validate_url(url.removeprefix("--export="))
        app()
    except Exception as error:
        # XGBoost is imported lazily, often inside a dbt model, where only the exception's message is propagated.
        if "libomp" in str(error) and "could not be loaded" in str(error):
            sys.exit(f"Error: {OPENMP_MISSING_MESSAGE}")
        if not isinstance(error, UserError | OSError):
            raise
        sys.exit(f"Error: {error}")
    finally:
        # Exclude the remaining objects from the garbage collection at interpreter exit.
        gc.freeze()
