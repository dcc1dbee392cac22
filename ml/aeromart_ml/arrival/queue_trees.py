"""The aeromart method: recent flights' transit time, corrected for the aircraft's state and the arrival queue."""

import pandas as pd

from aeromart_ml.arrival.baseline import fit_medians, predict_sector_median
from aeromart_ml.arrival.correction import Correction
from aeromart_ml.arrival.method import ArrivalMethod, predict_by_rule
from aeromart_ml.arrival.published import MART_FEATURES
from aeromart_ml.arrival.settings import ArrivalSettings
from aeromart_ml.rows import sample_evenly
from aeromart_ml.task import State

RING_FEATURES = (
    *MART_FEATURES,
    *("entry_sector_deg", "behind_schedule_min", "steady_speed_kt", "speed_above_route_kt"),
    *("run_in_speed_change_kt", "run_in_speed_kt", "run_in_vertical_speed_fpm", "run_in_turn_deg"),
    *("last_5_excess_min", "last_30_excess_min", "final_speed_kt"),
    *("unimpeded_transit_min", "usual_transit_min", "sector_excess_min"),
    *("latest_entries", "rivals_for_slot", "due_after_unimpeded", "scheduled_arrivals", "slot_delay_min"),
    *("queue_total_min", "queue_last_min", "queue_second_last_min", "queue_third_last_min"),
    *("queue_excess_min", "queue_worst_excess_min", "route_queue_excess_min", "route_hour_excess_min"),
    *("leader_gap_min", "leader_lands_in_min", "leader_excess_min", "leader_distance_nm", "leader_speed_kt"),
    *("second_leader_gap_min", "second_leader_excess_min", "merging_gap_min", "merging_lands_in_min"),
    *("landing_spacing_s", "paired_landings_pct", "place_above_usual_min"),
    *("arrivals_near", "arrivals_midway", "arrivals_low", "room_before_min", "room_after_min", "queue_overhang_min"),
    *("outer_speed_kt", "midway_speed_kt", "route_speed_kt", "recent_entry_speed_kt"),
    *("east_wind_kt", "north_wind_kt", "visibility_m", "ceiling_ft"),
    *("height_ft", "place_to_go_min", "down_final_nm", "beside_final_nm", "turn_to_final_deg", "since_landing_min"),
)
INSIDE_FEATURES = (
    *("airport", "airline", "aircraft_type", "wake_class", "entry_hour"),
    *("entry_sector_deg", "entry_bearing_deg", "entry_altitude_ft", "steady_speed_kt"),
    *("elapsed_min", "place_to_go_min", "place_fixes", "usual_to_go_min", "direct_to_go_min", "place_above_usual_min"),
    *("east_nm", "north_nm", "distance_nm", "height_ft", "speed_kt", "course_deg", "climb_fpm"),
    *("off_course_deg", "above_glide_ft", "descent_needed_fpm", "recent_speed_kt", "slowing_kt", "recent_climb_fpm"),
    *("recent_turn_deg", "lap_turn_deg", "receded_nm", "regained_ft"),
    *("landing_direction_deg", "down_final_nm", "beside_final_nm", "turn_to_final_deg", "since_landing_min"),
    *("usual_transit_min", "last_5_excess_min", "last_30_excess_min", "sector_excess_min"),
    *("final_speed_kt", "landing_spacing_s", "paired_landings_pct"),
    *("sequence_length", "due_earlier", "due_together", "overtaken", "gap_before_min", "gap_after_min"),
    *("earlier_entries_after_min", "route_leader_after_min", "excess_ahead_min", "route_excess_min"),
    *("in_front_nm", "in_front_speed_kt", "in_front_after_min"),
    *("forerunner_weight", "forerunner_excess_min", "quickest_excess_min"),
    *("above_forerunners_kt", "above_forerunners_ft"),
)
RING_CORRECTION = Correction(
    RING_FEATURES,
    {"max_depth": 5, "eta": 0.06, "min_child_weight": 5, "colsample_bytree": 0.5, "max_bin": 64, "huber_slope": 0.4},
    rows_per_round=60,
    max_rounds=300,
)
INSIDE_CORRECTION = Correction(
    INSIDE_FEATURES,
    {"max_depth": 7, "eta": 0.08, "min_child_weight": 5, "colsample_bytree": 0.4, "max_bin": 128, "huber_slope": 0.3},
    rows_per_round=120,
    max_rounds=280,
)
#: With fewer training fixes inside the ring, forecasts there use the uncorrected rule.
MIN_TRAINING_FIXES = 100
#: Validation forecasts inside the ring only initialise the interval, so their model is fitted on this many fixes.
MAX_VALIDATION_FIT_FIXES = 12_000


def _get_recent_transit(state: State, rows: pd.DataFrame) -> pd.Series[float]:
    """Returns the rolling transit time, or the sector median where that is null.

    The rolling value adapts to a procedure or an airport that was not in the training data.
    """
    return rows["usual_transit_min"].fillna(predict_sector_median(state["medians"], rows))


class QueueTrees(ArrivalMethod):
    features = tuple(dict.fromkeys((*RING_FEATURES, *INSIDE_FEATURES)))
    max_training_rows = 250_000

    def fit_ring(self, rows: pd.DataFrame, settings: ArrivalSettings, previous_state: State | None) -> State:
        state: State = {"medians": fit_medians(rows)}
        state |= RING_CORRECTION.fit(rows, _get_recent_transit(state, rows), self.custom_features, settings.parameters)
        return {**state, "parameters": state["trees"]["parameters"]}

    def predict_ring(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        return RING_CORRECTION.predict(state, rows, _get_recent_transit(state, rows))

    def explain_ring(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        recent_transit, overall = _get_recent_transit(state, rows), state["medians"]["overall"]
        contributions = RING_CORRECTION.explain(state, rows, recent_transit, "usual_transit_min")
        initial = pd.DataFrame({"base": overall, "usual_transit_min": recent_transit - overall})
        return contributions.add(initial, fill_value=0)

    def fit_inside(self, rows: pd.DataFrame, settings: ArrivalSettings, previous_state: State | None) -> State:
        """This fit is expensive, so it is made in full once, at the test stage, and reused for live flights."""
        if previous_state and previous_state.get("is_full"):
            return previous_state
        if len(rows) < MIN_TRAINING_FIXES:
            return super().fit_inside(rows, settings, previous_state)
        rows = rows if previous_state else sample_evenly(rows, MAX_VALIDATION_FIT_FIXES)
        state = INSIDE_CORRECTION.fit(rows, predict_by_rule(rows), self.custom_features, settings.parameters)
        return {**state, "is_full": previous_state is not None}

    def predict_inside(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        if "trees" not in state:
            return super().predict_inside(state, rows)
        return INSIDE_CORRECTION.predict(state, rows, predict_by_rule(rows))

    def explain_inside(self, state: State, rows: pd.DataFrame) -> pd.DataFrame:
        contributions = super().explain_inside(state, rows)
        if "trees" not in state:
            return contributions
        correction = INSIDE_CORRECTION.explain(state, rows, predict_by_rule(rows), "place_to_go_min")
        return contributions.add(correction, fill_value=0)
