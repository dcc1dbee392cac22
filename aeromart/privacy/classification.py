"""Lists what may be shared. A row about landings, a mart or a column that no rule here covers is withheld."""

from typing import NamedTuple

from aeromart.tasks import TASKS

#: Marts that use only the existence of a recording, not its values. Marts prefixed with another task's name qualify
#: too.
MARTS_WITHOUT_LANDING_DATA = ("flights", "flight_outlook", "terminal_passages")

#: The columns that a release stores for each mart. Each statistic among them must be admitted by the audit.
RELEASED_COLUMNS = {
    mart: columns.split()
    for mart, columns in {
        "landing_rates": """grouped_by airport runway aircraft_type month descents go_arounds landings long_landings
            long_rate_pct long_rate_lower_pct long_rate_upper_pct mean_air_distance_m
            landings_with_load hard_landings hard_rate_pct hard_rate_lower_pct hard_rate_upper_pct
            approaches_judged unstable_approaches unstable_rate_pct unstable_rate_lower_pct unstable_rate_upper_pct
            landings_with_runway mean_touchdown_distance_m""",
        "landing_trends": """grouped_by airport runway aircraft_type earlier_from recent_from
            landings long_landings long_rate_pct earlier_landings earlier_long_landings earlier_long_rate_pct
            rate_ratio rate_ratio_lower rate_ratio_upper trend""",
        "landing_risks": """factor landings long_landings long_rate_pct long_rate_lower_pct long_rate_upper_pct
            other_landings other_long_landings other_long_rate_pct rate_ratio rate_ratio_lower rate_ratio_upper""",
        "landing_calibration": """method is_serving split event probability_from landings events forecast_rate_pct
            observed_rate_pct observed_rate_lower_pct observed_rate_upper_pct""",
        "landing_threshold_curve": """method is_serving split threshold landings long_landings warnings true_warnings
            base_rate_pct warning_rate_pct precision_pct recall_pct false_alarm_pct f1""",
        "landing_warning_heights": """height_ft landings long_landings notice_s auc mae_m brier_skill_pct
            brier_skill_lower_pct brier_skill_upper_pct skill_kept_pct is_worth_having""",
        "model_metrics": "task method split segment_kind segment metric value flights",
        # Parameters and losses are withheld, because two versions' training sets may differ by only a few landings.
        "models": """model_id task method stage version is_serving is_in_use is_stored trained_at period_from period_to
            library_versions""",
        "feature_importance": "model_id task method is_serving feature importance",
        "task_status": "task is_trained decision reason serving_method serving_model_id",
    }.items()
}
#: The released marts that gain the column `pooled_groups`.
POOLED_MARTS = ("landing_rates", "landing_calibration")


class FeedRows(NamedTuple):
    condition: str
    columns: list[str]


#: The rows about the recorder's feed that are current in every export. They say when recordings were made, but have no
#: count of samples, rejected values or outcomes, whose daily change could be that of one landing.
FEED_ROWS = {
    "build_info": FeedRows(
        "input_table = 'recorder'",
        ["input_table", "latest_fact_at", "clock_at", "behind_min", "is_behind", "now_at", "is_simulated",
         "format_version"],
    ),
    "input_tables": FeedRows(
        "input_table = 'recorder'", ["input_table", "files", "flights_matched", "flights_matched_pct"]
    ),
    "model_health": FeedRows(
        "task = 'landing' and check_name = 'feed'",
        ["task", "check_name", "measure", "value_pct", "threshold_pct", "is_bad"],
    ),
}  # fmt: skip

#: The query for each shared study table. Counts are withheld, because the study's sample differs from a release by only
#: a few landings.
SHARED_STUDY_QUERIES = {
    "landing_subsets": "from {}",
    "landing_trees": "from {}",
    "landing_features_per_split": "from {}",
    "landing_sample": "select condition, is_applied from {}",
    "landing_metrics": """select count(*) as draws_of_the_papers_size, avg(oob_error_pct) as oob_error_pct,
        avg(precision_pct) as precision_pct, avg(recall_pct) as recall_pct
        from {} where "sample" = 'paper_sized' having count(*) >= 10""",
}


def has_no_landing_data(mart: str) -> bool:
    return mart in MARTS_WITHOUT_LANDING_DATA or mart.partition("_")[0] in TASKS.keys() - {"landing"}


def build_non_landing_filter(mart: str, columns: list[str]) -> str:
    """Returns a SQL condition that selects the rows of `mart` that are not about landings."""
    if mart == "input_problems":
        # It quotes rejected cells, and a custom feature may be a measurement of one landing.
        return "coalesce(input_table not in ('recorder', 'custom_features'), true)"
    if mart in ("build_info", "input_tables"):
        return "input_table is distinct from 'recorder'"
    return "task is distinct from 'landing'" if "task" in columns else "false"
