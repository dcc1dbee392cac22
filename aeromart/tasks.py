"""The tasks, as `dbt_project.yml` declares them for both SQL and Python."""

from dataclasses import dataclass, field

import yaml

from aeromart.project import PROJECT_DIR


@dataclass(frozen=True)
class Declaration:
    name: str
    title: str
    unit: str
    #: The metric of its accuracy check: `mae` or `brier`.
    error_metric: str
    #: What `segment` means in its labels and metrics.
    segment_kind: str
    #: How many days of facts before `recompute_from` its models read.
    lookback_days: int
    #: The input that it cannot do without. Its forecasts are as of that input's watermark.
    primary_input: str
    #: The inputs that fail its `feed` health check when they fall behind.
    monitored_inputs: list[str]
    #: The test metrics that the summary shows, each with a format, and the kind of segment that they are from.
    headlines: dict[str, str]
    headline_kind: str = "all"
    #: Which optional `int_<task>__<name>` models it has: `metrics`, `checks` and `segments` add rows to
    #: `model_metrics`, `model_health` and `int_scored_segments`.
    extra_models: list[str] = field(default_factory=list)
    #: The columns of `<task>_predictions` that a person acts on, each with a tolerance. A watch logs a new entry once
    #: one differs by that much from the last entry's `prediction`, or becomes null or non-null. A timestamp's tolerance
    #: is in minutes, and 0 means any change, also of text. A build logs any change. If empty, a watch skips the task.
    logged_change: dict[str, float] = field(default_factory=dict)
    #: The same for columns of `flight_outlook`, which are added to the entry's `prediction`.
    logged_outlook_change: dict[str, float] = field(default_factory=dict)
    #: Whether a live flight's row of `<task>_predictions` is logged even if no model has scored it.
    is_logged_without_model: bool = False
    #: For each score column that `<task>_predictions` adjusts, the mart's column to log instead.
    logged_columns: dict[str, str] = field(default_factory=dict)
    #: The time that a logged forecast's lead time counts down to, as SQL in `int_current_predictions`.
    logged_due_at: str = "live.due_at"
    #: If `actual` is in minutes from a time, that column of its labels. A logged outcome keeps its first origin.
    outcome_origin: str | None = None
    #: A task whose intermediate models this one shares. They have one `recompute_from`, and `--only` builds both.
    built_with: str | None = None

    @property
    def build_group(self) -> str:
        return self.built_with or self.name


_VARIABLES = yaml.load((PROJECT_DIR / "dbt_project.yml").read_bytes(), yaml.CSafeLoader)["vars"]["aeromart"]

TASKS = {name: Declaration(name, **fields) for name, fields in _VARIABLES["aeromart_tasks"].items()}


def list_left_out_tasks(only: str | None) -> list[str]:
    """The tasks that are not built under the option `--only`."""
    return [name for name, task in TASKS.items() if only and task.build_group != TASKS[only].build_group]
