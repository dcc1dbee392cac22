from pathlib import Path
from typing import Annotated

import typer

from aeromart.cli.arguments import DEFAULT_WAREHOUSE, DataDir, Warehouse

MAX_PRINTED_FLIGHTS = 40


def run_command(
    data_dir: DataDir,
    changes: Annotated[
        Path | None, typer.Option(metavar="FILE", help="flight_id and any columns of flights or flight_plans.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the open flights to this .csv or .parquet file.")
    ] = None,
    warehouse: Warehouse = DEFAULT_WAREHOUSE,
) -> None:
    """Score the open flights as if some changes were true. Nothing is logged or published."""
    from aeromart.formatting import FUEL_DISCLAIMER, format_timestamp, format_value
    from aeromart.terminal import console, create_table
    from aeromart.whatif.comparison import FUEL_HEADER, Comparison
    from aeromart.whatif.output import check_output_path, write_output
    from aeromart.whatif.predict import predict_changes

    if output:
        check_output_path(output)
    prediction = predict_changes(data_dir, warehouse, changes)
    if output:
        write_output(prediction.after, output, data_dir, warehouse)
    comparison = Comparison(prediction.before, prediction.after)
    rows = comparison.list_changed_flights()
    for note in prediction.notes:
        console.print(format_value(" ".join(note.splitlines())), soft_wrap=True)
    console.print(
        f"As of {format_timestamp(prediction.now_at)}, {len(rows):,} of {len(prediction.after):,} flights change."
    )
    if rows:
        table = create_table(*rows[0])
        for row in rows[:MAX_PRINTED_FLIGHTS]:
            table.add_row(*row.values())
        console.print(table)
    lines = [f"The table has the first {MAX_PRINTED_FLIGHTS}."] * (len(rows) > MAX_PRINTED_FLIGHTS)
    lines += comparison.describe_totals()
    lines += [FUEL_DISCLAIMER] * any(FUEL_HEADER in row for row in rows)
    lines += [f"Wrote {output}."] * bool(output)
    lines += ["These figures come from simulated data."] * prediction.is_simulated
    console.print("\n".join(lines), soft_wrap=True)
