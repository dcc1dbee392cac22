"""The delay section: forecast accuracy, predicted causes, and delay by airport and hour."""

from aeromart.report.blocks import (
    MIN_SAMPLE_SIZE,
    Chart,
    Row,
    Section,
    Table,
    Tile,
    create_table,
    drop_small_samples,
    format_with_pattern,
    label_with_period,
)
from aeromart.report.charts import (
    FOREGROUND,
    PALETTE,
    create_bar_trace,
    create_chart,
    create_date_axis,
    create_heatmap,
    create_line_trace,
    get_method_colour,
)
from aeromart.report.marts import MartReader
from aeromart.report.methods import (
    create_comparison_table,
    create_section,
    plot_calibration,
    plot_feature_importance,
    plot_weekly_error,
)

METRIC_FORMATS = {
    "mae": ("Mean absolute error (min)", "{:.1f}"),
    "r2": ("Variance explained, R²", "{:z.2f}"),
    "within_15_min_pct": ("Within 15 min (%)", "{:.1f}"),
    "auc": ("Ranking of late flights, AUC", "{:.3f}"),
    "brier": ("Brier score", "{:.3f}"),
    "interval_coverage_pct": ("Inside the 90% interval (%)", "{:.1f}"),
    "interval_width": ("Width of the interval (min)", "{:.0f}"),
}
CAUSE_LABELS = {
    "weather": "weather",
    "congestion": "congestion",
    "inbound": "inbound aircraft",
    "schedule": "the flight itself",
}
MAX_AIRPORTS = 12
#: The width of a heatmap column in hours, chosen so that a small airline has enough flights per cell.
BAND_HOURS = 3


def build_section(marts: MartReader) -> Section:
    section = create_section(marts, "delay", "Departure delay", "How late will each flight leave the gate?", "flights")
    if serving_metrics := section.metrics_by_method.get(section.serving_method):
        section.tiles = _create_tiles(serving_metrics, section.metrics_by_method["baseline"])
        note = "The baseline is the median delay. An AUC of 0.5 is chance, and 1 is perfect."
        overall_metrics = marts.get_test_metrics("delay", "all")[section.serving_method]
        note += _describe_aircraft_swaps(serving_metrics, overall_metrics)
        daily_means = _fetch_daily_means(marts)
        section.blocks = label_with_period(
            section.period,
            _plot_daily_delay(daily_means, section.serving_method),
            _plot_causes(daily_means),
            _plot_airport_hour_heatmap(marts),
            _plot_delay_calibration(marts),
            create_comparison_table(section, note, METRIC_FORMATS),
            _create_airline_estimate_table(marts, section.serving_method),
        )
        section.blocks.append(plot_weekly_error(marts, "delay", "min"))
    section.blocks.append(plot_feature_importance(marts, "delay"))
    history = [_create_punctuality_table(marts), _create_delay_code_table(marts)]
    section.blocks += label_with_period(marts.describe_period("delay"), *history)
    return section


def _describe_aircraft_swaps(headline: Row, overall: Row) -> str:
    if headline["flights"] == overall["flights"]:
        return ""
    return (
        f" {overall['flights'] - headline['flights']:,} flights are left out, because their turn gives away a change of"
        f" aircraft that may have come after the forecast. With them, the error is {overall['mae']:.1f} min."
    )


def _create_tiles(serving_metrics: Row, baseline_metrics: Row) -> list[Tile]:
    late_pct = format_with_pattern(serving_metrics.get("base_rate_pct"), "{:.1f}")
    error = f"The median delay is off by {baseline_metrics['mae']:.1f} min."
    auc = format_with_pattern(serving_metrics.get("auc"), "{:.2f}")
    coverage = format_with_pattern(serving_metrics.get("interval_coverage_pct"), "{:.1f}")
    return [
        Tile("Left late", late_pct, "% of flights", "By 15 minutes or more."),
        Tile("Mean error of the forecast", f"{serving_metrics['mae']:.1f}", "min", error),
        Tile(
            "Late flights ranked first", auc, "AUC", "How often a late flight had a higher chance than a punctual one."
        ),
        Tile("Inside the forecast range", coverage, "% of flights", "The range is meant to hold 90%."),
    ]


def _fetch_daily_means(marts: MartReader) -> list[Row]:
    # A flight for which a cause has no data still counts in its mean, so that the causes add up.
    means = ", ".join(
        f"sum({name}_delay_min) / count(expected_delay_min) as {name}" for name in ("expected", "base", *CAUSE_LABELS)
    )
    query = f"""select scheduled_departure_at::date as day, {means}, avg(actual_delay_min) as actual,
            count(*) as flights
        from marts.delay_predictions where split = 'test' group by day order by day"""
    return drop_small_samples(marts.fetch_rows(query))


def _plot_daily_delay(rows: list[Row], serving_method: str) -> Chart:
    return create_chart(
        "Forecast and actual delay",
        f"Daily means, for days with {MIN_SAMPLE_SIZE} flights or more.",
        [
            create_line_trace(
                rows, "day", "expected", f"forecast by {serving_method}", get_method_colour(serving_method)
            ),
            create_line_trace(rows, "day", "actual", "actual", FOREGROUND),
        ],
        "Day (UTC)",
        "Delay (min a flight)",
        xaxis=create_date_axis(rows, "day"),
        hovermode="x unified",
    )


def _plot_causes(rows: list[Row]) -> Chart:
    base = f" mean delay of {rows[-1]['base']:.1f} min" if rows and rows[-1]["base"] is not None else " delay"
    return create_chart(
        "What drove the forecasts",
        f"Minutes that the model adds to an undisrupted flight's{base}. They are not delay codes.",
        [
            create_bar_trace(rows, "day", cause, CAUSE_LABELS[cause], colour)
            for cause, colour in zip(CAUSE_LABELS, PALETTE, strict=False)
            if any(row[cause] is not None for row in rows)
        ],
        "Day (UTC)",
        "Added delay (min a flight)",
        xaxis=create_date_axis(rows, "day"),
        barmode="relative",
        hovermode="x unified",
    )


def _plot_airport_hour_heatmap(marts: MartReader) -> Chart:
    rows = marts.fetch_rows(
        """with test_flights as (
            select origin || if(origin_time_zone is null, ' (UTC)', '') as y, expected_delay_min,
                hour(timezone(coalesce(origin_time_zone, 'UTC'), scheduled_departure_at)) // $1 * $1 as hour,
                count(*) over (partition by origin) as total
            from marts.flight_outlook where delay_split = 'test' and origin is not null
        )
        select y, printf('%02d–%02d', hour, hour + $1) as x, avg(expected_delay_min) as z, count(*) as flights
        from test_flights group by y, hour, total
        qualify dense_rank() over (order by total desc, y) <= $2 order by total desc, y""",
        BAND_HOURS,
        MAX_AIRPORTS,
    )
    return create_heatmap(
        "Where and when delay builds",
        "Forecast delay per flight at the busiest airports.",
        rows,
        "Scheduled departure (local hours)",
        "Airport",
        "Forecast delay (min)",
        [f"{hour:02}–{hour + BAND_HOURS:02}" for hour in range(0, 24, BAND_HOURS)],
    )


def _create_airline_estimate_table(marts: MartReader, serving_method: str) -> Table:
    rows = marts.fetch_rows(
        """select if(segment = 'cutoff', 'At the cut-off', 'Hourly after the cut-off') as forecast_time,
            max(flights) as forecasts,
            max(value) filter (method = ?) as forecast_mae,
            max(value) filter (method = 'airline_estimate') as estimate_mae
        from marts.model_metrics
        where task = 'delay' and split = 'test' and segment_kind = 'estimated' and metric = 'mae'
        group by segment order by segment""",
        serving_method,
    )
    columns = {
        "forecast_time": ("Forecast made", "{}"),
        "forecasts": ("Forecasts", "{:,}"),
        "forecast_mae": ("Error of the forecast (min)", "{:.1f}"),
        "estimate_mae": ("Error of the estimate (min)", "{:.1f}"),
    }
    note = "Mean error over the as-of times at which the airline had given an estimate."
    return create_table("Against the airline's own estimate", note, rows, columns, count_key="forecasts")


def _create_punctuality_table(marts: MartReader) -> Table:
    rows = marts.fetch_rows(
        """select airport, sum(departures) as flights,
            100 * sum(on_time_departures) / sum(evaluated_departures) as departed_pct,
            if(sum(arrivals) >= ?, 100 * sum(on_time_arrivals) / sum(evaluated_arrivals), null) as arrived_pct,
            sum(cancelled_departures) as cancelled
        from marts.delay_punctuality where airport is not null
        group by airport having flights > 0 order by flights desc, airport""",
        MIN_SAMPLE_SIZE,
    )
    columns = {
        "airport": ("Station", "{}"),
        "flights": ("Departures", "{:,.0f}"),
        "departed_pct": ("Left on time (%)", "{:.1f}"),
        "arrived_pct": ("Arrived on time (%)", "{:.1f}"),
        "cancelled": ("Cancelled", "{:,.0f}"),
    }
    note = "On time is under 15 minutes late. A cancelled flight, or the arrival of a diverted one, is not on time."
    return create_table("Punctuality by station", note, rows, columns, count_key="flights")


def _create_delay_code_table(marts: MartReader) -> Table:
    query = """select coalesce(delay_code, 'none') as code, delay_kind, sum(delayed_flights) as flights,
            sum(delay_min) as total_min, 100 * total_min / sum(total_min) over () as share_pct
        from marts.delay_by_code group by delay_code, delay_kind
        qualify count(delay_code) over () > 0 order by total_min desc, code"""
    columns = {
        "code": ("Code", "{}"),
        "delay_kind": ("Kind", "{}"),
        "flights": ("Flights", "{:,.0f}"),
        "total_min": ("Delay (min)", "{:,.0f}"),
        "share_pct": ("Share of all delay (%)", "{:.1f}"),
    }
    note = "Minutes lost at departure, by the code reported. Reactionary delay was inherited from another flight."
    return marts.fetch_table("Delay by code", note, query, columns, text_columns=2)


def _plot_delay_calibration(marts: MartReader) -> Chart:
    bands = marts.fetch_rows(
        """select method, 100 * avg(probability) as forecast_pct, 100 * avg(actual_event::integer) as observed_pct
        from marts.method_predictions where task = 'delay' and split = 'test' and probability is not null
        group by method, floor(10 * probability) having count(actual_event) >= ? order by forecast_pct""",
        MIN_SAMPLE_SIZE,
    )
    note = f"Of flights given a 30% chance, 30% should leave late. Each dot is {MIN_SAMPLE_SIZE} flights or more."
    return plot_calibration(note, bands, "leaving late")
