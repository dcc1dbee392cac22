"""The fuel section: the savings that the advice would have produced, and its risk."""

from aeromart.formatting import FUEL_DISCLAIMER
from aeromart.report.blocks import (
    NULL_TEXT,
    Chart,
    Row,
    Section,
    Table,
    Tile,
    Tone,
    create_table,
    drop_small_samples,
    format_with_pattern,
    label_with_period,
)
from aeromart.report.charts import (
    FOREGROUND,
    METHOD_COLOURS,
    Trace,
    create_chart,
    create_date_axis,
    create_line_trace,
    create_method_traces,
    create_reference_line,
    create_scatter_trace,
    get_method_colour,
)
from aeromart.report.fuel_plans import create_fuel_plan_blocks
from aeromart.report.marts import MartReader
from aeromart.report.methods import create_comparison_table, create_section, plot_feature_importance, plot_weekly_error

METRIC_FORMATS = {
    "mae": ("Mean absolute error (kg)", "{:,.0f}"),
    "issued_pct": ("Flights given advice (%)", "{:.0f}"),
    "saved_per_flight_kg": ("Saved by revising plans (kg a flight)", "{:z,.0f}"),
    "added_per_flight_kg": ("Added by loadable advice (kg a flight)", "{:z,.0f}"),
    "mmb_kg": ("Trip fuel left, MMB (kg)", "{:z,.0f}"),
    "sy_pct": ("Burnt more, SY (%)", "{:.1f}"),
    "sy100_pct": ("Over 100 kg more, SY100 (%)", "{:.1f}"),
    "beyond_contingency_pct": ("Beyond contingency (%)", "{:.1f}"),
    "own_saved_per_flight_kg": ("Own figure, issued or not: saved (kg a flight)", "{:z,.0f}"),
    "own_sy100_pct": ("Own figure, issued or not: SY100 (%)", "{:.1f}"),
}
MAX_FLIGHTS = 40
#: With many routes, some exceed the plan's risk by chance, but rarely by this many standard errors.
SIGNIFICANT_STANDARD_ERRORS = 3
#: The section shows a warning if advice was withheld from more than this fraction of flights.
MAX_WITHHELD_FRACTION = 0.01

ADVICE_QUERY = """
    select flight_id, methods.cutoff_at, segment as route, advice_basis,
        planned_trip_fuel_kg as planned, advised_trip_fuel_kg as advised, actual
    from marts.method_predictions as methods join marts.fuel_predictions using (flight_id)
    where task = 'fuel' and is_serving and methods.split = 'test'
"""


def build_section(marts: MartReader) -> Section:
    section = create_section(marts, "fuel", "Trip fuel", "How much should each flight carry?", "flights")
    serving_method, metrics_by_method = section.serving_method, section.metrics_by_method
    section.caution = FUEL_DISCLAIMER
    if serving_method in metrics_by_method:
        section.tiles = _create_tiles(marts, metrics_by_method, serving_method)
        section.warning = _describe_withheld_advice(marts, serving_method)
        note = (
            "The baseline is the flight plan. Errors evaluate the estimate. Advice that is withheld counts as the plan."
        )
        section.blocks = label_with_period(
            section.period,
            _plot_daily_fuel(marts, serving_method),
            _plot_tradeoff(marts, metrics_by_method),
            _create_risk_table(marts, "airline"),
            _create_risk_table(marts, "route"),
            _plot_fuel_by_flight(marts, serving_method),
            create_comparison_table(section, note, METRIC_FORMATS),
        )
    section.blocks += [
        *create_fuel_plan_blocks(marts),
        plot_weekly_error(marts, "fuel", "kg"),
        plot_feature_importance(marts, "fuel"),
    ]
    return section


def _create_tiles(marts: MartReader, metrics_by_method: dict[str, Row], serving_method: str) -> list[Tile]:
    metrics, plan_metrics = metrics_by_method[serving_method], metrics_by_method["baseline"]
    totals_query = f"select sum(planned - advised), avg(planned - advised) from ({ADVICE_QUERY})"
    saved_kg, per_flight_kg = marts.fetch_row(totals_query).values()
    savings = marts.fetch_row(
        """select sum(fuel_not_burnt_kg) as kg, sum(co2_saved_kg) as co2_kg, sum(fuel_added_kg) as added_kg
        from marts.fuel_savings where split = 'test' and method = ?""",
        serving_method,
    )
    saving_text = f"{abs(per_flight_kg):,.0f} kg a flight, had the plans been revised to the advice."
    if savings["kg"] is not None:
        saving_text += (
            f" That is about {' '.join(_format_mass(savings['kg']))} {'less' if savings['kg'] >= 0 else 'more'} burnt, "
            f"or {' '.join(_format_mass(savings['co2_kg']))} of CO₂."
        )
    added_kg = format_with_pattern(metrics.get("added_per_flight_kg"), "{:,.0f}")
    loaded_risk_pct = format_with_pattern(metrics.get("loaded_sy100_pct"), "{:.1f}")
    is_safe = metrics["sy100_pct"] <= metrics["plan_sy100_pct"]
    comparison = "No higher" if is_safe else "Higher"
    tone: Tone = "good" if is_safe else "bad"
    risk_text = f"{comparison} than the plan's {metrics['plan_sy100_pct']:.1f}% on these flights."
    for metric, description in (("sy_pct", "burnt any more"), ("beyond_contingency_pct", "went beyond contingency")):
        if metrics.get(metric) is not None:
            risk_text += f" {metrics[metric]:.1f}% {description} (plan: {plan_metrics[metric]:.1f}%)."
    error_text = f"The plan is off by {plan_metrics['mae']:,.0f} kg on the same flights."
    return [
        Tile("Fuel not carried" if saved_kg >= 0 else "Extra fuel carried", *_format_mass(saved_kg), saving_text),
        Tile(
            "Fuel that the advice adds",
            *_format_mass(savings["added_kg"]),
            f"{added_kg} kg a flight is all that may be loaded while plans stay as they are. "
            f"It takes the risk to {loaded_risk_pct}%.",
        ),
        Tile("Risk: over 100 kg above the advice", f"{metrics['sy100_pct']:.1f}", "% of flights", risk_text, tone),
        Tile("Mean error of the estimate", f"{metrics['mae']:,.0f}", "kg", error_text),
    ]


def _format_mass(kg: float | None) -> tuple[str, str]:
    """Returns the formatted absolute value of `kg` and its unit, kg or t."""
    if kg is None:
        return NULL_TEXT, ""
    magnitude = abs(kg)
    if magnitude < 1000:
        return f"{magnitude:,.0f}", "kg"
    return f"{magnitude / 1000:,.{1 if magnitude < 100_000 else 0}f}", "t"


def _describe_withheld_advice(marts: MartReader, serving_method: str) -> str:
    rows = marts.fetch_rows(
        f"""select advice_basis, count(*) as flights from ({ADVICE_QUERY})
        group by all order by flights desc, advice_basis"""
    )
    counts_by_reason = {row["advice_basis"].removeprefix("plan: "): row["flights"] for row in rows}
    flight_count, advised_count = sum(counts_by_reason.values()), counts_by_reason.pop("model", 0)
    if serving_method == "baseline" or flight_count - advised_count <= MAX_WITHHELD_FRACTION * flight_count:
        return ""
    return (
        f"Nothing is saved or added on {flight_count - advised_count:,} of {flight_count:,} flights, "
        f"where the plan stood: {'; '.join(counts_by_reason)}."
    )


def _create_plan_and_advice_traces(rows: list[Row], x: str, serving_method: str) -> list[Trace]:
    return [
        create_line_trace(rows, x, "planned", "planned", METHOD_COLOURS["baseline"], mode="lines"),
        create_line_trace(
            rows, x, "advised", f"advised by {serving_method}", get_method_colour(serving_method), mode="lines"
        ),
    ]


def _plot_daily_fuel(marts: MartReader, serving_method: str) -> Chart:
    rows = marts.fetch_rows(
        f"""select cutoff_at::date as day, 0 as planned, avg(advised - planned) as advised,
            avg(actual - planned) as actual, count(*) as flights
        from ({ADVICE_QUERY}) as flights group by day order by day"""
    )
    # Drop days with small samples, which are partial days at the ends of the period. Keep them if at least half of all
    # days are small, as at a small airline.
    rows = drop_small_samples(rows) if 2 * len(drop_small_samples(rows)) > len(rows) else rows
    return create_chart(
        "Advice and burn against the plan",
        "Daily means. The difference between the advice and the burn is the safety margin.",
        [
            *_create_plan_and_advice_traces(rows, "day", serving_method),
            create_line_trace(rows, "day", "actual", "burnt", FOREGROUND),
        ],
        "Day (UTC)",
        "Above plan (kg a flight)",
        xaxis=create_date_axis(rows, "day"),
        yaxis={"zeroline": False},
        hovermode="x unified",
    )


def _plot_fuel_by_flight(marts: MartReader, serving_method: str) -> Chart:
    rows = marts.fetch_rows(
        f"""with test_flights as (
            select advice.*, concat_ws(', ', route, aircraft_type) as route_type
            from ({ADVICE_QUERY}) as advice join marts.flights using (flight_id)
        ),
        busiest as (select route_type from test_flights group by route_type order by count(*) desc, route_type limit 1),
        latest as (from test_flights join busiest using (route_type) order by cutoff_at desc, flight_id limit ?)
        select *, row_number() over (order by planned, flight_id) as flight_rank from latest order by flight_rank""",
        MAX_FLIGHTS,
    )
    return create_chart(
        "Planned, advised and burnt, flight by flight",
        f"The latest {len(rows)} flights of the busiest route and type ({rows[0]['route_type'] or 'not named'}).",
        [
            *_create_plan_and_advice_traces(rows, "flight_rank", serving_method),
            create_scatter_trace(rows, "flight_rank", "actual", "burnt", FOREGROUND),
        ],
        "Flights, in order of planned fuel",
        "Trip fuel (kg)",
        yaxis={"tickformat": ","},
        xaxis={"zeroline": False},
        hovermode="x unified",
    )


def _plot_tradeoff(marts: MartReader, metrics_by_method: dict[str, Row]) -> Chart:
    rows = marts.fetch_rows("from marts.fuel_tradeoffs order by saved_per_flight_kg")
    x, y = "sy100_pct", "saved_per_flight_kg"
    savings = [row[y] for row in [*rows, *metrics_by_method.values()]]
    current_policies = [
        create_scatter_trace([metrics], x, y, method, get_method_colour(method), size=13, symbol="diamond")
        | {"showlegend": False}
        for method, metrics in metrics_by_method.items()
    ]
    plan_risk_pct = metrics_by_method["baseline"][x]
    plan_risk_line = create_reference_line([plan_risk_pct] * 2, [min(savings), max(savings)], "the plan's risk")
    return create_chart(
        "Saving against safety",
        "Dots are possible policies, and diamonds those in use. Up and left is better.",
        [plan_risk_line, *create_method_traces(rows, x, y), *current_policies],
        "Flights over 100 kg above advice (%)",
        "Not carried (kg a flight)",
    )


def _create_risk_table(marts: MartReader, segment_kind: str) -> Table:
    rows = marts.fetch_rows(
        "from marts.fuel_safety where segment_kind = ? order by above_plan_se desc, segment", segment_kind
    )
    columns = {
        "segment": (segment_kind.capitalize(), "{}"),
        "flights": ("Flights", "{:,.0f}"),
        "saved_per_flight_kg": ("Not carried (kg a flight)", "{:z,.0f}"),
        "plan_sy100_pct": ("Plan's risk (%)", "{:.1f}"),
        "sy100_pct": ("Advice's risk (%)", "{:.1f}"),
        "above_plan_se": ("Rise (standard errors)", "{:+z.1f}"),
    }
    note = (
        "Risk is the share of flights that burnt over 100 kg more. Where it rose most comes first, and a rise of "
        f"{SIGNIFICANT_STANDARD_ERRORS} standard errors is red."
    )
    # A table of one segment would only repeat the tiles, so it is left empty.
    table = create_table(f"Risk by {segment_kind}", note, rows if len(rows) > 1 else [], columns, "flights")
    for row, cells in zip(rows, table.rows, strict=False):
        if row["above_plan_se"] >= SIGNIFICANT_STANDARD_ERRORS:
            cells[-1].tone = "bad"
    return table
