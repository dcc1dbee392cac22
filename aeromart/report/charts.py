"""Builds Plotly figures as JSON-serialisable data. Their shared layout template is in page/charts.js."""

import html
import re
import textwrap
from collections.abc import Iterable, Sequence
from datetime import date
from itertools import cycle
from typing import Any

from aeromart.report.blocks import MIN_SAMPLE_SIZE, Chart, Row, drop_small_samples

Trace = dict[str, Any]

#: Each method has one colour, here and in page/style.css. No other series uses these colours.
METHOD_COLOURS = {"baseline": "#8792a2", "published": "#e08214", "aeromart": "#1f66d6"}
#: Custom methods share one colour, and their lines differ in style.
CUSTOM_METHOD_COLOUR, CUSTOM_METHOD_DASHES = "#a8559f", ("solid", "dash", "dot", "dashdot")
#: Colours for actual values, a second observed series, warnings, and reference lines.
FOREGROUND, TEAL, RED, GREY = "#17233a", "#14907f", "#c8402f", "#b9c1cd"
#: For series that are not methods.
PALETTE = (TEAL, "#7b52c7", "#c9467f", "#8a9a1b", "#8c5a3c", "#2aa9c9", "#4b5878", "#d4a900")
#: A heatmap's colours, from low to high.
HEATMAP_COLOURS = ("#fbf1e6", "#e58d68", "#8f1d21")
#: Colour substitutions for the dark theme. The other colours are legible in both themes.
DARK_THEME_COLOURS = {
    FOREGROUND: "#e8edf6",
    GREY: "#66738a",
    METHOD_COLOURS["aeromart"]: "#5b9bff",
    "#4b5878": "#9aa8c7",
    **dict(zip(HEATMAP_COLOURS, ("#33303a", "#b8603f", "#ffc9a3"), strict=True)),
}

#: Bar labels wrap at this many characters, to leave space for the bars on a narrow screen.
LABEL_WIDTH = 20


def create_chart(
    title: str, note: str, traces: Iterable[Trace], x_title: str, y_title: str, height: int = 320, **layout: Any
) -> Chart:
    """Creates a chart from the non-empty `traces`. The axis titles include units, and also label the hover text."""
    data = [trace for trace in traces if any(value is not None for value in trace["y"])]
    if all(trace.get("hoverinfo") == "skip" for trace in data):
        data = []
    for axis, text in (("xaxis", x_title), ("yaxis", y_title)):
        layout[axis] = {"title": {"text": text}, **layout.get(axis, {})}
    is_unified = layout.get("hovermode") == "x unified"
    data = [{**_build_hover_options(trace, x_title, y_title, is_unified), **_sanitise(trace)} for trace in data]
    return Chart(title, note, {"data": data, "layout": _sanitise(layout)}, height)


def create_line_trace(rows: Sequence[Row], x: str, y: str, name: str, colour: str, **style: Any) -> Trace:
    return {
        **_extract_series(rows, x, y, name),
        "mode": "lines+markers" if len(rows) <= 30 else "lines",
        "line": {"color": colour, "width": 2},
        "marker": {"color": colour, "size": 6},
        **style,
    }


def create_scatter_trace(rows: Sequence[Row], x: str, y: str, name: str, colour: str, **marker: Any) -> Trace:
    return {**_extract_series(rows, x, y, name), "mode": "markers", "marker": {"color": colour, "size": 6, **marker}}


def create_bar_trace(rows: Sequence[Row], x: str, y: str, name: str, colour: str | list[str], **style: Any) -> Trace:
    return {**_extract_series(rows, x, y, name), "type": "bar", "marker": {"color": colour}, **style}


def create_reference_line(x: Sequence[object], y: Sequence[object], name: str) -> Trace:
    """Returns a dashed line that has no hover text."""
    style = {"color": GREY, "width": 1.5, "dash": "dash"}
    return {"x": list(x), "y": list(y), "name": name, "mode": "lines", "line": style, "hoverinfo": "skip"}


def create_heatmap(
    title: str, note: str, rows: Sequence[Row], x_title: str, y_title: str, z_title: str, columns: Sequence[object]
) -> Chart:
    """Creates a heatmap from `rows` with the keys `x` (one of `columns`), `y`, `z` and `flights`.

    The y axis follows the order of `rows`. A cell with fewer than MIN_SAMPLE_SIZE flights is blank.
    """
    grid = {name: {row["x"]: row for row in group} for name, group in group_rows(drop_small_samples(rows), "y").items()}
    cells = [[grid_row.get(column) for column in columns] for grid_row in grid.values()]

    def format_hover_text(cell: Row) -> str:
        position = f"{y_title}: {cell['y']}\n{x_title}: {cell['x']}"
        return f"{position}\n{z_title}: {cell['z']:,.1f}\nFlights: {cell['flights']:,.0f}"

    trace = {
        "type": "heatmap",
        "x": list(columns),
        "y": list(grid),
        "z": [[cell and cell["z"] for cell in grid_row] for grid_row in cells],
        "hovertext": [
            [format_hover_text(cell) if cell and cell["z"] is not None else "" for cell in grid_row]
            for grid_row in cells
        ],
        "hoverinfo": "text",
        "hoverongaps": False,
        "colorscale": list(zip((0, 0.5, 1), HEATMAP_COLOURS, strict=True)),
        "colorbar": {"title": {"text": _extract_unit(z_title)}, "thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
    }
    return create_chart(
        title,
        f"{note} Cells with under {MIN_SAMPLE_SIZE} flights are blank.",
        [trace],
        x_title,
        "",
        xaxis={"showgrid": False, "zeroline": False},
        yaxis={"type": "category", "autorange": "reversed", "showgrid": False, "dtick": 1, "ticks": ""},
    )


def create_ranking_chart(title: str, note: str, rows: Sequence[Row], axis_title: str, colour: str | list[str]) -> Chart:
    """Creates a horizontal bar chart of each row's `label` and `value`, with the first row at the top."""
    indexed_rows = [{**row, "index": index} for index, row in enumerate(rows)]
    labels = [textwrap.fill(row["label"], LABEL_WIDTH, max_lines=3, placeholder="…") for row in rows]
    hover = [f"{row['label']}\n{axis_title}: {row['value']:,.1f}" for row in rows]
    trace = create_bar_trace(
        indexed_rows, "value", "index", "", colour, orientation="h", hoverinfo="text", hovertext=hover
    )
    ticks = {"tickvals": list(range(len(rows))), "ticktext": labels, "autorange": "reversed"}
    return create_chart(
        title, note, [trace], axis_title, "", height=400, yaxis={**ticks, "showgrid": False, "zeroline": False}
    )


def create_date_axis(rows: Sequence[Row], key: str) -> dict[str, Any]:
    """Returns axis options. Fewer than six dates get explicit ticks, or Plotly would add ticks between them."""
    dates = sorted({row[key] for row in rows})
    return {"tickformat": "%-d %b", "hoverformat": "%-d %b %Y", **({"tickvals": dates} if len(dates) < 6 else {})}


def group_rows(rows: Iterable[Row], key: str) -> dict[Any, list[Row]]:
    groups: dict[Any, list[Row]] = {}
    for row in rows:
        groups.setdefault(row[key], []).append(row)
    return groups


def create_method_traces(rows: Iterable[Row], x: str, y: str) -> list[Trace]:
    groups = group_rows(rows, "method")
    traces = [
        create_line_trace(groups[name], x, y, name, colour) for name, colour in METHOD_COLOURS.items() if name in groups
    ]
    for name, dash in zip(sorted(groups.keys() - METHOD_COLOURS.keys()), cycle(CUSTOM_METHOD_DASHES)):
        traces.append(create_line_trace(groups[name], x, y, name, CUSTOM_METHOD_COLOUR))
        traces[-1]["line"]["dash"] = dash
    return traces


def get_method_colour(method: str) -> str:
    return METHOD_COLOURS.get(method, CUSTOM_METHOD_COLOUR)


def _extract_series(rows: Sequence[Row], x: str, y: str, name: str) -> Trace:
    return {"x": [row[x] for row in rows], "y": [row[y] for row in rows], "name": name}


def _build_hover_options(trace: Trace, x_title: str, y_title: str, is_unified: bool) -> Trace:
    """Returns a hover template with the axis titles and units, unless `trace` sets its own `hoverinfo`."""
    if "hoverinfo" in trace:
        return {}
    # Plotly would parse %{ in a title as a template variable.
    x_title, y_title = (_sanitise(title).replace("%{", "% {") for title in (x_title, y_title))
    text = (
        f"%{{y}} {_extract_unit(y_title)}"
        if is_unified
        else f"<b>%{{fullData.name}}</b><br>{x_title}: %{{x}}<br>{y_title}: %{{y}}<extra></extra>"
    )
    return {"hovertemplate": text}


def _extract_unit(title: str) -> str:
    """Returns the text in parentheses at the end of an axis `title`."""
    return "".join(re.findall(r"\(([^()]*)\)$", title))


def _sanitise(value: Any) -> Any:
    """Escapes strings, formats dates and rounds floats, recursively.

    Plotly interprets HTML tags and links in any label, so all markup is escaped. Newlines become `<br>`.
    """
    if isinstance(value, dict):
        return {key: _sanitise(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_sanitise(item) for item in value]
    if isinstance(value, str):
        return html.escape(value, quote=False).replace("\n", "<br>")
    if isinstance(value, date):
        return value.isoformat()
    return float(f"{value:.5g}") if isinstance(value, float) else value
