"""The paper's experiment, and an ablation of the causes of delay that it names.

The paper specifies no split, so every model here is trained on the flights before the test period and evaluated on that
period.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score, roc_auc_score

from aeromart_ml.delay import network
from aeromart_ml.delay.features import (
    AIRCRAFT_FEATURES,
    FEATURES,
    PAPER_WEATHER,
    PROJECTED_FEATURES,
    TRAFFIC_FEATURES,
    WEATHER_FEATURES,
)
from aeromart_ml.delay.hurdle import BoostedHurdle
from aeromart_ml.delay.settings import DelaySettings
from aeromart_ml.rows import sample_evenly, select_training_rows
from aeromart_ml.task import SEED

#: (momentum, learning rate) by variant. Momentum α scales the steady-state step by 1 / (1 − α), so the last variant
#: tests whether a larger learning rate alone does as well.
OPTIMISER_VARIANTS = {
    "momentum": (network.MOMENTUM, network.LEARNING_RATE),
    "no momentum": (0.0, network.LEARNING_RATE),
    "no momentum, longer step": (0.0, round(network.LEARNING_RATE / (1 - network.MOMENTUM), 6)),
}
#: Each variant is trained from the same random initial weights, for this many seeds.
SEED_COUNT = 5
#: A run has converged once it achieves this fraction of the largest error reduction of any run.
CONVERGENCE_FRACTION = 0.8
OUTCOME_COLUMNS = ["actual", "actual_event"]

FEATURES_WITHOUT_AIRCRAFT = tuple(name for name in FEATURES if name not in {*AIRCRAFT_FEATURES, *PROJECTED_FEATURES})
SCHEDULE_FEATURES = tuple(
    name for name in FEATURES_WITHOUT_AIRCRAFT if name not in {*TRAFFIC_FEATURES, *WEATHER_FEATURES}
)
FEATURE_SETS = {
    "the paper's five": PAPER_WEATHER,
    "all weather": WEATHER_FEATURES,
    "weather and schedule": WEATHER_FEATURES + SCHEDULE_FEATURES,
    "all but the aircraft": FEATURES_WITHOUT_AIRCRAFT,
    "all": FEATURES,
}


def run_experiments(rows: pd.DataFrame, settings: DelaySettings) -> Iterator[tuple[str, pd.DataFrame]]:
    stage = "test" if (rows["split"] == "test").any() else "validation"
    rows = rows[rows["request_type"] == "cutoff"]
    train, held_out = select_training_rows(rows, stage), rows[rows["split"] == stage]
    sample = sample_evenly(train, network.SAMPLE_SIZE)

    curves = _compute_learning_curves(sample, sample_evenly(held_out, network.SAMPLE_SIZE))
    means = curves.drop(columns="start").groupby(["variant", "epoch"], sort=False, as_index=False).mean()
    yield "learning_curves", means
    yield "convergence", _summarise_convergence(curves, float(np.var(sample["actual"])))
    yield "hidden_sizes", _compare_hidden_sizes(sample, held_out)

    scores = {}
    for name, features in FEATURE_SETS.items():
        method = BoostedHurdle(features)
        scores[name] = method.predict(method.fit(train, settings, None), held_out).join(held_out[OUTCOME_COLUMNS])
    metrics = [{"features": name, **_compute_metrics(set_scores)} for name, set_scores in scores.items()]
    yield "feature_sets", pd.DataFrame(metrics)
    yield "tail_swaps", _evaluate_tail_swaps(held_out, scores)
    yield "reliability", _compute_reliability(scores["all"])


def _compute_learning_curves(train: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    train, held_out = train[[*PAPER_WEATHER, "actual"]], held_out[[*PAPER_WEATHER, "actual"]]
    return pd.DataFrame(
        {
            "variant": variant,
            "start": seed_offset,
            "epoch": epoch,
            "training_mse": mean_squared_error(train["actual"], network.predict_network(state, train)),
            "held_out_mse": mean_squared_error(held_out["actual"], network.predict_network(state, held_out)),
        }
        for variant, (momentum, learning_rate) in OPTIMISER_VARIANTS.items()
        for seed_offset in range(SEED_COUNT)
        for epoch, state in enumerate(
            islice(
                network.train_epochs(train, momentum=momentum, learning_rate=learning_rate, seed=SEED + seed_offset),
                network.MAX_EPOCHS,
            ),
            1,
        )
    )


def _summarise_convergence(curves: pd.DataFrame, variance: float) -> pd.DataFrame:
    """Summarises each variant's runs. `median_epochs` covers only the runs that converged."""
    error_bound = variance - CONVERGENCE_FRACTION * (variance - curves["training_mse"].min())
    curves = curves.assign(reached=curves["epoch"].where(curves["training_mse"] <= error_bound))
    runs = curves.groupby(["variant", "start"], sort=False).agg(
        epochs=("reached", "min"), training_mse=("training_mse", "last"), held_out_mse=("held_out_mse", "last")
    )
    variants = runs.groupby("variant", sort=False).agg(
        runs=("epochs", "size"),
        converged_runs=("epochs", "count"),
        median_epochs=("epochs", "median"),
        final_training_mse=("training_mse", "mean"),
        final_held_out_mse=("held_out_mse", "mean"),
    )
    return variants.assign(error_bound_mse=error_bound).reset_index()


def _compare_hidden_sizes(train: pd.DataFrame, held_out: pd.DataFrame) -> pd.DataFrame:
    """Evaluates the paper's 2 hidden units, and its rule of √(inputs + outputs) + a for a from 1 to 10."""
    base_units = round(np.sqrt(len(PAPER_WEATHER) + 1))
    results = []
    for hidden_units in [network.HIDDEN_UNITS, *range(base_units + 1, base_units + 11)]:
        state = network.fit_network(train, hidden_units)
        output = network.predict_network(state, held_out)
        scores = held_out[OUTCOME_COLUMNS].assign(predicted=output, expected=output, probability=output)
        epochs = state["parameters"]["epochs"]
        results.append({"hidden_units": hidden_units, "epochs": epochs, **_compute_metrics(scores)})
    return pd.DataFrame(results)


def _evaluate_tail_swaps(held_out: pd.DataFrame, scores: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """Evaluates separately the flights whose turn is too short to have been planned.

    Such a turn reveals an aircraft swap, which may have happened after the cut-off and so leak the outcome.
    """
    turns = np.where(held_out["inbound_is_unplanned_turn"] == 1, "too short to have been planned", "plannable")
    return pd.DataFrame(
        {"turn": turn, "features": name, **_compute_metrics(group_scores)}
        for name in ("all", "all but the aircraft")
        for turn, group_scores in scores[name].groupby(turns)
    )


def _compute_reliability(scores: pd.DataFrame) -> pd.DataFrame:
    bands = scores.assign(is_late=scores["actual_event"], band_from=np.floor(10 * scores["probability"]) / 10)
    return bands.groupby("band_from", as_index=False).agg(
        flights=("actual", "size"),
        late_probability=("probability", "mean"),
        late_share=("is_late", "mean"),
        expected_delay_min=("expected", "mean"),
        actual_delay_min=("actual", "mean"),
    )


def _compute_metrics(scores: pd.DataFrame) -> dict[str, float]:
    is_late = scores["actual_event"]
    return {
        "flights": len(scores),
        "late_pct": 100 * is_late.mean(),
        "mae": mean_absolute_error(scores["actual"], scores["predicted"]),
        "r2": r2_score(scores["actual"], scores["expected"]) if len(scores) > 1 else np.nan,
        "auc": roc_auc_score(is_late, scores["probability"]) if is_late.nunique() == 2 else np.nan,
    }
