"""The two steps of every task, training and scoring. Each takes and returns Arrow tables, whatever the SQL engine."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from aeromart_ml import registry, scoring
from aeromart_ml.configuration import configure_task, restore_settings
from aeromart_ml.decision import Decision, RetrainingPolicy
from aeromart_ml.errors import UserError
from aeromart_ml.fingerprint import compute_fingerprint
from aeromart_ml.registry import TIMESTAMP, Model
from aeromart_ml.replay import CHECKPOINT_DAYS, Checkpoint
from aeromart_ml.requests import RequestSet, to_frame
from aeromart_ml.settings import TaskSettings
from aeromart_ml.splits import Splits
from aeromart_ml.task import Task, load_task
from aeromart_ml.versions import VERSION_SCORES, describe_held_version

#: The one row of `<task>_training`.
STATUS = pa.schema(
    {
        **dict.fromkeys(("task", "decision", "reason", "serving_method", "serving_model_id"), pa.string()),
        "is_trained": pa.bool_(),
        **dict.fromkeys(("validation_from", "test_from", "recompute_from", "changes_detected_at"), TIMESTAMP),
        **dict.fromkeys(("labelled_flights", "live_flights"), pa.int64()),
    }
)
CALIBRATION = pa.schema({"method": pa.string(), "known_at": TIMESTAMP, "state": pa.binary()})

#: The values of `recompute_from` that select every flight and none, as in `int_recompute_windows`.
EARLIEST, NO_CHANGE = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class TaskState:
    """What the warehouse stores for a task."""

    name: str
    #: The one row of `inputs.settings`.
    options: dict[str, Any]
    #: Its models and its calibration checkpoints. Each is None before the first build.
    registry: pa.Table | None
    calibration: pa.Table | None

    @cached_property
    def task(self) -> Task[Any]:
        return configure_task(load_task(self.name), self.settings)

    @cached_property
    def settings(self) -> TaskSettings:
        settings: TaskSettings = load_task(self.name).settings.model_validate_json(self.options[f"{self.name}_json"])
        return settings

    @cached_property
    def models(self) -> list[Model]:
        return registry.from_table(self.registry)

    @property
    def serving_model(self) -> Model | None:
        return next((model for model in self.models if model.is_serving), None)

    @property
    def fingerprint(self) -> str:
        return compute_fingerprint(self.task, self.settings, self.options[f"{self.name}_sql_digest"])

    @property
    def is_live_refresh(self) -> bool:
        return self.options["watched_from"] is not None

    @property
    def fold_end_at(self) -> datetime | None:
        """In a backtest, the cut-off of the fold's last flight."""
        return self.options.get("fold_end_at")


def train_models(
    state: TaskState, labels: pa.Table, input_changes: pa.Table, read_requests: Callable[[Splits], RequestSet]
) -> tuple[dict[str, Any], pa.Table | None, pa.Table]:
    """Trains if needed. Returns values for STATUS, the task's registry if that has changed, and new VERSION_SCORES."""
    flights = to_frame(labels)
    decision = _decide_training(state, flights, to_frame(input_changes))
    models_before = [repr(model) for model in state.models]
    version_scores = VERSION_SCORES.empty_table()
    if decision.action != "pin":
        registry.accept_version(registry.get_version(state.models, state.settings.promoted_version))
    if decision.is_training:
        # It imports scipy.stats, which takes longer than a live refresh.
        from aeromart_ml.training import Trainer

        trainer = Trainer(state.task, read_requests(decision.splits), state.settings, state.models, state.fingerprint)
        outcome, reason = trainer.run(decision)
        version_scores = trainer.version_scores
    else:
        registry.set_serving_model(state.models, _select_stored_model(state, decision))
        outcome, reason = {"keep": "kept", "pin": "pinned", "stop": "untrained"}[decision.action], decision.reason
    serving = state.serving_model
    status = {
        "task": state.name,
        "is_trained": serving is not None,
        "decision": outcome,
        "reason": " ".join(filter(None, [reason, describe_held_version(state.name, state.settings, state.models)])),
        "serving_method": serving and serving.method,
        "serving_model_id": serving and serving.model_id,
        "validation_from": decision.splits.validation_from,
        "test_from": decision.splits.test_from,
        "labelled_flights": flights["actual"].count(),
        "live_flights": (flights["is_live"] == 1).sum(),
    }
    is_unchanged = state.registry is not None and models_before == [repr(model) for model in state.models]
    return status, None if is_unchanged else registry.to_table(state.models), version_scores


def _decide_training(state: TaskState, labels: pd.DataFrame, input_changes: pd.DataFrame) -> Decision:
    options = state.options
    policy = RetrainingPolicy(
        state.task, labels, state.settings, state.models, state.fingerprint, input_changes, options["test_from"]
    )
    if state.is_live_refresh:
        decision = policy.decide_without_training("A live refresh does not train.")
        # Another model would need its calibration replayed over flights that a live refresh does not have.
        if _select_stored_model(state, decision) is not state.serving_model:
            cause = (
                decision.reason
                if decision.action != "keep"
                else "The setting pinned_model or promoted_version changed."
            )
            raise UserError(f"{state.name}: {cause} Run `aeromart build` to change the model that serves.")
        return decision
    if f",{state.name}," in options["left_out_tasks"]:
        return policy.decide_without_training(f"It was left out by --only {options['only_task']}.")
    # Recordings without dates advance no watermark, so only the model's own period shows that they are replayed.
    if policy.champion and options["as_of"] and (options["is_replay"] or policy.has_seen_later_outcomes()):
        return policy.decide_without_training("--as-of is before the end of the warehouse's history.")
    return policy.decide(is_requested=options["retrain"])


def _select_stored_model(state: TaskState, decision: Decision) -> Model | None:
    if decision.action == "pin":
        return next(model for model in state.models if model.model_id == state.settings.pinned_model)
    champion = registry.get_champion(state.models, state.settings.promoted_version)
    return None if decision.action == "stop" else registry.get_last_fit(champion)


def find_rescoring_start(state: TaskState, changed_from: datetime, validation_from: datetime | None) -> datetime:
    """The cut-off from which to score, so that the flights from `changed_from` on get the right calibration.

    A calibration is replayed from its last checkpoint before `changed_from`, or else from the start of validation.
    """
    serving = state.serving_model
    if serving is None or validation_from is None:
        return changed_from
    start = min(changed_from, validation_from)
    if state.calibration is None or not state.calibration.num_rows:
        return start if state.task.create_calibration(serving.method, state.settings, {}) else changed_from
    checkpoints = to_frame(state.calibration.select(["method", "known_at"]))
    method_counts = checkpoints["known_at"].value_counts()
    complete = method_counts.index[method_counts == checkpoints["method"].nunique()]
    if state.is_live_refresh and state.options["watched_from"] > validation_from:
        # This refresh has only recent flights, so it cannot replay from an earlier time.
        start = max(start, complete.min())
    latest: datetime = max([start, *complete[complete <= changed_from]])
    return latest


def compute_scores(
    state: TaskState, recompute_from: datetime, requests: RequestSet, pending: pa.Table | None
) -> tuple[pa.Table, pa.Table]:
    """Returns the scores of `requests`, and the calibration checkpoints to store.

    `pending` has the outcomes and stored scores of held-out flights with a cut-off before `recompute_from` and an
    outcome after it.
    """
    stored = [] if state.calibration is None else state.calibration.to_pylist()
    stored = [row for row in stored if row["known_at"] <= recompute_from]
    start = np.datetime64(recompute_from.replace(tzinfo=None), "us")
    start_checkpoints = {
        row["method"]: Checkpoint(start, row["state"], to_frame(pending.filter(pc.field("method") == row["method"])))
        for row in stored
        if row["known_at"] == recompute_from and pending is not None
    }
    # A pinned or promoted version has the methods and features of the settings that it was trained with.
    settings = restore_settings(state.serving_model, state.settings) if state.serving_model else state.settings
    task = configure_task(state.task, settings)
    methods, is_build = list(task.methods), not (state.is_live_refresh or state.fold_end_at)
    # The board and the log need neither the other methods nor contributions.
    if state.is_live_refresh and state.serving_model:
        methods = list(dict.fromkeys(["baseline", state.serving_model.method]))
    scores, new_states = scoring.score_requests(
        task, requests, state.models, settings, methods, start_checkpoints, with_contributions=is_build
    )
    stored += [
        {"method": method, "known_at": pd.Timestamp(day, tz="UTC"), "state": serialized}
        for method, states_by_day in new_states.items()
        for day, serialized in states_by_day.items()
        if day > start
    ]
    retained_days = sorted({row["known_at"] for row in stored})[-CHECKPOINT_DAYS:]
    return scores, pa.Table.from_pylist([row for row in stored if row["known_at"] in retained_days], CALIBRATION)
