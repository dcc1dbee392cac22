"""The arrival section: path clusters, forecast accuracy and terminal area congestion."""

from aeromart.report.blocks import (
    Block,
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
    GREY,
    PALETTE,
    Trace,
    create_bar_trace,
    create_chart,
    create_line_trace,
    create_reference_line,
    create_scatter_trace,
    get_method_colour,
    group_rows,
)
from aeromart.report.marts import MartReader
from aeromart.report.methods import create_comparison_table, create_section, plot_feature_importance, plot_weekly_error

METRIC_FORMATS = {
    "mae": ("Mean absolute error (min)", "{:.2f}"),
    "rmse": ("Root mean square error (min)", "{:.2f}"),
    "within_3_min_pct": ("Within 3 min (%)", "{:.1f}"),
    "within_5_min_pct": ("Within 5 min (%)", "{:.1f}"),
    "interval_coverage_pct": ("Inside the 90% interval (%)", "{:.1f}"),
    "interval_width": ("Width of the interval (min)", "{:.1f}"),
}
MAX_AIRPORTS, MAX_FLIGHTS = 3, 1500


def build_section(marts: MartReader) -> Section:
    section = create_section(marts, "arrival", "Arrival time", "When will each inbound flight land?", "arrivals")
    busiest = marts.fetch_rows(
        "select airport from marts.arrival_congestion group by airport order by sum(arrivals) desc, airport limit ?",
        MAX_AIRPORTS,
    )
    airports = [row["airport"] for row in busiest]
    if serving_metrics := section.metrics_by_method.get(section.serving_method):
        section.tiles = _create_tiles(serving_metrics, section.metrics_by_method["baseline"])
        note = "At ring entry. The baseline is the median transit from the same 30° sector."
        section.blocks += label_with_period(
            section.period,
            _plot_actual_against_predicted(marts, section.serving_method),
            create_comparison_table(section, note, METRIC_FORMATS),
        )
        section.blocks.append(plot_weekly_error(marts, "arrival", "min"))
    section.blocks.append(plot_feature_importance(marts, "arrival"))
    history: list[Block] = [
        _create_airport_table(marts),
        _plot_congestion(marts, airports),
        _create_runway_table(marts),
    ]
    for airport in airports:
        history += [_plot_paths(marts, airport), _create_cluster_table(marts, airport)]
    section.blocks += label_with_period(marts.describe_period("arrival"), *history)
    return section


def _create_tiles(serving_metrics: Row, baseline_metrics: Row) -> list[Tile]:
    accuracy_tiles = [
        Tile(
            f"Landed within {minutes} min of the forecast",
            f"{serving_metrics[f'within_{minutes}_min_pct']:.1f}",
            "% of arrivals",
            f"The sector's median manages {baseline_metrics[f'within_{minutes}_min_pct']:.1f}%.",
        )
        for minutes in (3, 5)
    ]
    error = f"The sector's median is off by {baseline_metrics['mae']:.2f} min."
    coverage = format_with_pattern(serving_metrics.get("interval_coverage_pct"), "{:.1f}")
    return [
        Tile("Mean error at ring entry", f"{serving_metrics['mae']:.2f}", "min", error),
        *accuracy_tiles,
        Tile("Inside the forecast range", coverage, "% of arrivals", "The range is meant to hold 90%."),
    ]


def _plot_paths(marts: MartReader, airport: str) -> Chart:
    mean_points = marts.fetch_rows(
        """from marts.arrival_cluster_paths where airport = ? and point is not null
        order by flights desc, path_cluster, point""",
        airport,
    )
    points = marts.fetch_rows(
        """select path_cluster, dense_rank() over (order by flight_id) as path,
            round(east_nm, 1) as east_nm, round(north_nm, 1) as north_nm
        from marts.arrival_sample_paths where airport = ? order by path, point""",
        airport,
    )
    sample_points, clusters = group_rows(points, "path_cluster"), group_rows(mean_points, "path_cluster")
    colours = dict(zip(clusters, PALETTE, strict=False))
    traces = [_create_paths_trace(sample_points.get("noise", []), "noise", GREY) | {"opacity": 0.8, "showlegend": True}]
    # The smallest clusters, for which PALETTE has no colour left, share one thin trace.
    small_cluster_points = [
        {**point, "path": point["path_cluster"]} for point in mean_points if point["path_cluster"] not in colours
    ]
    traces.append(
        _create_paths_trace(small_cluster_points, "smaller clusters", FOREGROUND) | {"opacity": 0.7, "showlegend": True}
    )
    traces += [_create_paths_trace(sample_points.get(name, []), name, colour) for name, colour in colours.items()]
    # Add the largest cluster last so that it is drawn on top. `legendrank` still lists it first.
    for rank, (name, colour) in reversed(list(enumerate(colours.items()))):
        style = {"line": {"color": colour, "width": 3}, "legendgroup": name, "legendrank": rank}
        traces.append(create_line_trace(clusters[name], "east_nm", "north_nm", name, colour, mode="lines", **style))
    if points:
        airport_marker = create_scatter_trace(
            [{"at": 0}], "at", "at", airport, FOREGROUND, size=10, line={"color": "white", "width": 2}
        )
        traces.append({**airport_marker, "showlegend": False})
    return create_chart(
        f"Arrival paths at {airport}",
        "Each cluster's mean path, over a sample of its flights. Noise fits no cluster.",
        traces,
        "East of the airport (NM)",
        "North of the airport (NM)",
        xaxis={"zeroline": False},
        yaxis={"scaleanchor": "x", "zeroline": False},
        height=520,
    )


def _create_paths_trace(points: list[Row], name: str, colour: str) -> Trace:
    """Combines all paths in `points` into one trace. A null point after each path breaks the line."""
    separator = {"east_nm": None, "north_nm": None}
    joined = [point for path in group_rows(points, "path").values() for point in [*path, separator]]
    style = {"line": {"color": colour, "width": 1}, "opacity": 0.25, "hoverinfo": "skip", "showlegend": False}
    return create_line_trace(joined, "east_nm", "north_nm", name, colour, mode="lines", legendgroup=name, **style)


def _create_cluster_table(marts: MartReader, airport: str) -> Table:
    rows = marts.fetch_rows(
        """select path_cluster, count(*) as flights, 100 * count(*) / sum(count(*)) over () as share_pct,
            median(transit_min) as median_transit_min
        from marts.arrival_paths where airport = ? and path_cluster is not null group by path_cluster, is_noise
        order by is_noise, flights desc, path_cluster""",
        airport,
    )
    columns = {
        "path_cluster": ("Cluster", "{}"),
        "flights": ("Arrivals", "{:,}"),
        "share_pct": ("Share (%)", "{:.1f}"),
        "median_transit_min": ("Median transit (min)", "{:.1f}"),
    }
    note = "Named by the side of entry and the landing direction. Transit is from ring entry to touchdown."
    return create_table(f"Path clusters at {airport}", note, rows, columns, count_key="flights")


def _plot_congestion(marts: MartReader, airports: list[str]) -> Chart:
    rows = marts.fetch_rows(
        """select airport, local_hour, sum(total_excess_min) / sum(arrivals) as excess_min,
            sum(arrivals) as flights
        from marts.arrival_congestion where list_contains(?::varchar[], airport)
        group by airport, local_hour order by airport, local_hour""",
        airports,
    )
    rows_by_airport = group_rows(drop_small_samples(rows), "airport")
    return create_chart(
        "Congestion by hour",
        "Time in the terminal area above an unimpeded arrival's. Hours with few arrivals are left out.",
        [
            create_bar_trace(airport_rows, "local_hour", "excess_min", airport, colour)
            for (airport, airport_rows), colour in zip(rows_by_airport.items(), PALETTE, strict=False)
        ],
        "Landing (local hour)",
        "Extra time (min an arrival)",
        xaxis={"dtick": 3, "range": [-0.6, 23.6]},
        showlegend=True,
    )


def _plot_actual_against_predicted(marts: MartReader, serving_method: str) -> Chart:
    rows = marts.fetch_rows(
        """select predicted_transit_min as predicted, actual_transit_min as actual from marts.arrival_predictions
        where split = 'test' and predicted is not null order by md5(flight_id) limit ?""",
        MAX_FLIGHTS,
    )
    endpoints = [aggregate(row["predicted"] for row in rows) for aggregate in (min, max)]
    return create_chart(
        "Actual against predicted",
        f"{len(rows):,} test arrivals. Those above the line landed later than forecast.",
        [
            create_scatter_trace(
                rows, "predicted", "actual", serving_method, get_method_colour(serving_method), size=5, opacity=0.4
            ),
            create_reference_line(endpoints, endpoints, "perfect"),
        ],
        "Predicted transit (min)",
        "Actual transit (min)",
    )


def _create_airport_table(marts: MartReader) -> Table:
    query = """select airport, sum(arrivals)::bigint as flights,
            sum(mean_transit_min * arrivals) / sum(arrivals) as transit_min,
            sum(total_additional_min) / sum(arrivals_with_reference) as additional_min,
            100 * sum(holding_arrivals) / sum(arrivals) as holding_pct,
            100 * sum(go_arounds) / sum(arrivals) as go_around_pct
        from marts.arrival_congestion group by airport order by flights desc, airport"""
    columns = {
        "airport": ("Airport", "{}"),
        "flights": ("Arrivals", "{:,}"),
        "transit_min": ("Mean transit (min)", "{:.1f}"),
        "additional_min": ("Additional time (min)", "{:.1f}"),
        "holding_pct": ("Held (%)", "{:.1f}"),
        "go_around_pct": ("Went around (%)", "{:.1f}"),
    }
    note = "Flights tracked from the ring to the runway. Additional time is EUROCONTROL's measure of queuing."
    return marts.fetch_table("Airports", note, query, columns, count_key="flights")


def _create_runway_table(marts: MartReader) -> Table:
    query = """select airport, runway, count(*) as flights, median(transit_min) as transit_min,
            100 * count(*) / sum(count(*)) over (partition by airport) as share_pct
        from marts.terminal_passages where landed_at is not null and runway is not null
        group by airport, runway order by flights desc, airport, runway"""
    columns = {
        "airport": ("Airport", "{}"),
        "runway": ("Runway", "{}"),
        "flights": ("Landings", "{:,}"),
        "share_pct": ("Share (%)", "{:.1f}"),
        "transit_min": ("Median transit (min)", "{:.1f}"),
    }
    note = "A number without its letter stands for tracks that cannot tell parallel runways apart."
    return marts.fetch_table("Landing runways", note, query, columns, count_key="flights")
