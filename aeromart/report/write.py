"""Writes one self-contained HTML page from a warehouse's marts."""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from aeromart.privacy import read_shared_marts
from aeromart.report import backtest, lead_time, notices, overview
from aeromart.report.blocks import Section
from aeromart.report.charts import DARK_THEME_COLOURS
from aeromart.report.marts import MartReader
from aeromart.report.render import create_jinja_environment, read_script, write_page
from aeromart.tasks import TASKS
from aeromart.warehouse.connection import connect, is_simulated_data
from aeromart.warehouse.output_files import REPORT, check_replaceable
from aeromart_ml.errors import UserError

#: The tasks that have a section, in the module of their name.
REPORTED_TASKS = [task for task in TASKS if find_spec(f"{__package__}.{task}")]


def write_report(warehouse: Path, output_path: Path | None = None) -> Path:
    """Writes the report to `output_path`, by default the warehouse's path with `.html`, and returns that path."""
    with connect(warehouse) as connection:
        output_path = output_path or warehouse.with_suffix(".html")
        advice = "Set --out to another path, such as report.html."
        if output_path.exists() and output_path.samefile(warehouse):
            raise UserError(f"{output_path} is the warehouse. {advice}")
        check_replaceable(output_path, REPORT, advice)
        with read_shared_marts(connection):
            page = _render_page(MartReader(connection), warehouse.name)
    write_page(page, output_path)
    return output_path


def build_task_section(marts: MartReader, task: str) -> Section:
    """Calls `build_section` in the module `aeromart.report.<task>`, and appends the lead time tables."""
    section: Section = import_module(f"{__package__}.{task}").build_section(marts)
    section.blocks += lead_time.create_lead_time_blocks(marts, task)
    return section


def _check_shared_health(marts: MartReader, section: Section) -> overview.TaskHealth:
    health = overview.check_task_health(marts, section)
    if section.task != "landing" or not section.serving_method or health.tone == "bad":
        return health
    reason = "Its checks change with single landings, so only the build and the warehouse show them."
    return overview.TaskHealth(section, "Not shared", "muted", [reason])


def _render_page(marts: MartReader, warehouse_name: str) -> str:
    sections = [build_task_section(marts, task) for task in REPORTED_TASKS]
    board = overview.render_board(marts)
    context = {
        "scope": overview.describe_scope(marts),
        "lead_section": next((section for section in sections if section.tiles), None),
        "feed_warnings": notices.describe_lagging_feeds(marts),
        "board": board,
        "health": [_check_shared_health(marts, section) for section in sections],
        "backtests": backtest.create_backtest_blocks(marts),
        "inputs": overview.create_inputs_table(marts),
        "sections": sorted(sections, key=lambda section: not any(section.blocks)),
    }
    scripts = [
        read_script("aeromart.report", "page/tables.js"),
        *([board.script] if board else []),
        read_script("plotly", "package_data/plotly.min.js"),
        read_script("aeromart.report", "page/charts.js"),
    ]
    template = create_jinja_environment().get_template("page.html")
    return template.render(
        **context,
        warehouse=warehouse_name,
        is_simulated=is_simulated_data(marts.connection),
        dark_colours=DARK_THEME_COLOURS,
        scripts=scripts,
    )
