"""Turns the rows of a changes file into one more report for each flight, and one more issue of each plan.

They are added in staging, after the rules about IDs and watermarks. So a flight has the ID that the marts show, and
the forecasts before and after the changes have the same as-of time.
"""

from duckdb import DuckDBPyConnection

from aeromart.inputs.contract import load_contract
from aeromart.inputs.storage.tables import ACTUAL_TIMES
from aeromart.whatif.changes_file import raise_change_errors
from aeromart_ml.errors import suggest_choice

#: A change is always as of now, so `updated_at` and `planned_at`, which are keys, are not read.
FLIGHT_COLUMNS, PLAN_COLUMNS = (
    [column.name for column in load_contract()[name].columns if not column.key] for name in ("flights", "flight_plans")
)
_AIRPORT_COLUMNS = ("origin", "destination", "actual_destination")
#: As in base_tail_spellings.
_TAIL_KEY = r"regexp_replace(upper({}), '[-\s]', '', 'g')"
_WATERMARK = "(select coalesce(clock_at, now_at) from staging.stg_watermarks where input_table = 'flights')"
_HAS_PLAN = " or ".join(f"changes.{name} is not null" for name in PLAN_COLUMNS)


def prepare_changes(connection: DuckDBPyConnection, file_name: str) -> tuple[dict[str, str], list[str]]:
    """Validates `whatif.change_rows`. Returns the table of rows to add to each model, and notes for the user."""
    _resolve_names(connection)
    errors = _list_conflicts(connection)
    values = ", ".join(f"any_value({name}) as {name}" for name in FLIGHT_COLUMNS + PLAN_COLUMNS)
    connection.execute(f"create table whatif.changes as select flight_id, {values} from whatif.resolved group by all")
    errors = errors or _list_unknown_flights(connection) or _list_impossible_changes(connection)
    raise_change_errors([f"{file_name}: {error}" for error in errors])
    _write_reports(connection)
    _write_plans(connection)
    return {"stg_flight_reports": "whatif.reports", "stg_flight_plans": "whatif.plans"}, _list_new_names(connection)


def _resolve_names(connection: DuckDBPyConnection) -> None:
    """Gives flight IDs, tail numbers and airports the spelling that they have in staging."""
    airports = ", ".join(
        f"coalesce((select icao from staging.stg_airport_codes where code = {name}), {name}) as {name}"
        for name in _AIRPORT_COLUMNS
    )
    connection.execute(
        f"""create table whatif.resolved as
        with ids as (
            select upper(flight_id) as id_key, min(flight_id) as known_id from marts.flights
            group by all having count(*) = 1
        ),
        tails as (
            select {_TAIL_KEY.format("tail_number")} as tail_key,
                arg_min(tail_number, (is_new, tail_number)) as spelling
            from (
                select tail_number, false as is_new from staging.stg_flight_states
                union select tail_number, false from staging.stg_aircraft_performance
                union select tail_number, true from whatif.change_rows)
            group by all
        )
        select change_rows.* replace (coalesce(known_id, flight_id) as flight_id, spelling as tail_number, {airports})
        from whatif.change_rows
        left join ids on upper(flight_id) = id_key
        left join tails on {_TAIL_KEY.format("tail_number")} = tail_key"""
    )


def _list_conflicts(connection: DuckDBPyConnection) -> list[str]:
    conflicts = ", ".join(f"if(count(distinct {name}) > 1, '{name}', null)" for name in FLIGHT_COLUMNS + PLAN_COLUMNS)
    query = f"""select flight_id, concat_ws(', ', {conflicts}) as names from whatif.resolved
        group by flight_id having names != '' order by all"""
    return [
        f"{flight_id} has several rows that differ in {names}. Give each flight its own flight_id, and one value."
        for flight_id, names in connection.execute(query).fetchall()
    ]


def _list_unknown_flights(connection: DuckDBPyConnection) -> list[str]:
    query = """select flight_id from whatif.changes anti join marts.flights using (flight_id)
        where coalesce(scheduled_departure_at, scheduled_arrival_at) is null or coalesce(origin, destination) is null
        order by all"""
    unknown_ids = [flight_id for (flight_id,) in connection.execute(query).fetchall()]
    open_ids = [row[0] for row in connection.sql("select flight_id from marts.flight_outlook where is_open").fetchall()]
    # Each suggestion compares with every open flight, so only the first unknown ID gets one.
    return [
        f"{flight_id} is not an open or recent flight, and a new one needs a scheduled time and its airports. "
        + (suggest_choice(flight_id, open_ids) if flight_id == unknown_ids[0] else "")
        for flight_id in unknown_ids
    ]


def _list_impossible_changes(connection: DuckDBPyConnection) -> list[str]:
    checks = {
        f"changes.{name} > {_WATERMARK}": f"has {name} after the latest fact in flights. For a time that is still "
        "to come, use estimated_departure_at or estimated_arrival_at."
        for name in ACTUAL_TIMES
    } | {
        "changes.scheduled_arrival_at <= coalesce(changes.scheduled_departure_at, flights.scheduled_departure_at)": (
            "has a scheduled_arrival_at that is not after its scheduled departure."
        ),
        f"""({_HAS_PLAN}) and changes.planned_trip_fuel_kg is null
        and flight_id not in (select flight_id from staging.stg_flight_plans where flight_id is not null)""": (
            "has no plan yet, so its first one needs planned_trip_fuel_kg."
        ),
    }
    query = "select flight_id from whatif.changes left join staging.stg_flights as flights using (flight_id) where"
    return [
        f"{flight_id} {message}"
        for condition, message in checks.items()
        for (flight_id,) in connection.execute(f"{query} {condition} order by all").fetchall()
    ]


def _write_reports(connection: DuckDBPyConnection) -> None:
    """Each report follows the flight's others. It has a feed of its own, so its nulls replace no value."""
    columns = ", ".join(f"changes.{name}" for name in FLIGHT_COLUMNS if name != "scheduled_arrival_at")
    connection.execute(
        f"""create table whatif.reports as
        select flight_id, {columns},
            -- A retime without an arrival keeps the block time.
            coalesce(
                changes.scheduled_arrival_at,
                flights.scheduled_arrival_at + (changes.scheduled_departure_at - flights.scheduled_departure_at)
            ) as scheduled_arrival_at,
            if(changes.scheduled_departure_at is not null, false, null) as is_withdrawn,
            greatest({_WATERMARK}, last_reported_at + interval 1 microsecond) as reported_at,
            '' as source_file, '/whatif' as feed, ',{",".join(FLIGHT_COLUMNS)},' as given_columns, 0 as null_count,
            true as has_updated_at, true as has_versions, false as has_timestamped_movement, false as is_message
        from whatif.changes
        left join staging.stg_flights as flights using (flight_id)
        left join (select flight_id, max(reported_at) as last_reported_at from staging.stg_flight_reports group by all)
            using (flight_id)
        where {" or ".join(f"changes.{name} is not null" for name in FLIGHT_COLUMNS)}"""
    )


def _write_plans(connection: DuckDBPyConnection) -> None:
    """Each plan is issued now, and after the flight's latest plan, from which it takes the values that it lacks."""
    connection.execute(
        f"""create table whatif.plans as
        with latest as (
            from staging.stg_flight_plans
            qualify row_number() over (partition by flight_id order by planned_at desc) = 1
        )
        select flight_id, {", ".join(f"coalesce(changes.{name}, latest.{name}) as {name}" for name in PLAN_COLUMNS)},
            greatest((select max(now_at) from staging.stg_watermarks), latest.planned_at + interval 1 second)
                as planned_at,
            true as has_timestamp
        from whatif.changes left join latest using (flight_id) where {_HAS_PLAN}"""
    )


def _list_new_names(connection: DuckDBPyConnection) -> list[str]:
    """A tail number or an airport that the data lacks is valid, but may be misspelled."""
    queries = {
        "No recent flight has the tail number": "select tail_number from whatif.changes "
        "except select tail_number from staging.stg_flight_states",
        "There is no known airport": f"select unnest([{', '.join(_AIRPORT_COLUMNS)}]) from whatif.changes "
        "except select icao from staging.stg_airport_codes",
    }
    return [
        f"{message} {', '.join(names)}."
        for message, query in queries.items()
        if (names := sorted(name for (name,) in connection.execute(query).fetchall() if name))
    ]
