"""Exports to a real PostgreSQL server."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pandas as pd
import pyarrow.parquet as pq
import pytest

from aeromart.postgres.destination import Destination, is_connection_string, may_contain_password
from aeromart.warehouse.export import export_marts
from aeromart_ml.errors import UserError
from harness import assert_success, query, run_cli
from postgres_server import PASSWORD
from production.helpers import execute_sql, wait_until

FLIGHT_COUNT = 20_000
SUMMARY_QUERY = "select min(build), max(build), count(*) from aeromart.{}"
FLIGHT_MARTS = ("delay_predictions", "flight_outlook", "flights")


def write_warehouse(path, build, script=""):
    """Each row of `FLIGHT_MARTS` has the number `build`."""
    rows = f"select 'F' || range as flight_id, {build} as build, range < 3 as is_open from range({FLIGHT_COUNT})"
    tables = "".join(f"create or replace table {mart} as {rows};" for mart in FLIGHT_MARTS)
    build_info = "create or replace table build_info as select 'flights' as input_table, 3 as format_version;"
    return execute_sql(path, build_info + tables + script)


def run_export(path, server, schema="aeromart"):
    from aeromart.postgres.export import export_to_postgres

    return export_to_postgres(path, Destination(server.url, schema), with_landings=False)


def assert_has_build(server, build):
    assert {server.execute(SUMMARY_QUERY.format(mart))[0] for mart in FLIGHT_MARTS} == {(build, build, FLIGHT_COUNT)}


@pytest.fixture
def warehouse(tmp_path, server):
    """A warehouse that holds build 2, after build 1 has been exported."""
    run_export(write_warehouse(tmp_path / "ops.duckdb", 1), server)
    return write_warehouse(tmp_path / "ops.duckdb", 2)


def test_every_mart_equals_the_parquet_export_and_has_its_comments(demo_warehouse, server, tmp_path):
    warehouse = shutil.copy(demo_warehouse, tmp_path / "demo.duckdb")
    assert_success(run_cli("export", server.url, "--with-landings", "--warehouse", warehouse))
    assert server.execute("select count(*) from aeromart.landings")[0][0] > 100
    run_export(warehouse, server)
    assert server.execute("select count(*) from aeromart.landings") == [(0,)]

    marts = export_marts(warehouse, tmp_path / "out", with_landings=False).marts
    assert {name for (name,) in server.execute("select tablename from pg_tables where schemaname = 'aeromart'")} == {
        *marts
    }
    with server.connect() as connection:
        connection.execute("set timezone = 'UTC'")
        for mart in marts:
            expected = pq.read_table(tmp_path / "out" / f"{mart}.parquet")
            columns = ", ".join(f'"{name}"' for name in expected.column_names)
            rows = connection.execute(f"select {columns} from aeromart.{mart}", binary=True).fetchall()
            actual = expected.from_arrays(list(zip(*rows)) or [[]] * expected.num_columns, schema=expected.schema)  # noqa: B905
            order = [(name, "ascending") for name in expected.column_names]
            pd.testing.assert_frame_equal(*(table.sort_by(order).to_pandas() for table in (actual, expected)), obj=mart)

    comments = server.execute(
        """select table_name, column_name, col_description(('aeromart.' || table_name)::regclass, ordinal_position)
        from information_schema.columns where table_schema = 'aeromart'"""
    )
    assert [column for column in comments if not column[2]] == []
    source = "select table_name, column_name, comment from duckdb_columns() where schema_name = 'marts'"
    assert set(query(warehouse, source).itertuples(index=False, name=None)) <= set(comments)


def test_types_and_special_characters_are_preserved(tmp_path, server):
    warehouse = write_warehouse(
        tmp_path / "ops.duckdb",
        1,
        """create table fuel_predictions as select 'a''b"\\N;%s' || chr(10) || 'é✈' || chr(0) as note, '' as blank,
            null::varchar as missing, 0.1::double as ratio, 0.5::float as share, 9007199254740993 as total,
            7 as "order", true as is_set, date '1999-12-31' as day_on,
            timestamptz '2025-03-30 01:30:00.000001+00' as event_at;
        comment on column fuel_predictions.note is 'It''s 100%; \\ "text".'""",
    )
    run_export(warehouse, server, schema='BI "100%s"')
    table = '"BI ""100%s""".fuel_predictions'
    event_at = datetime(2025, 3, 30, 1, 30, 0, 1, UTC)
    assert server.execute(f"select * from {table}") == [
        ("a'b\"\\N;%s\né✈\ufffd", "", None, 0.1, 0.5, 9007199254740993, 7, True, date(1999, 12, 31), event_at)
    ]
    columns = f"from pg_attribute where attrelid = '{table}'::regclass and attnum > 0 order by attnum"
    assert [name for (name,) in server.execute(f"select atttypid::regtype::text {columns}")] == [
        *("text", "text", "text", "double precision", "real", "bigint", "integer", "boolean", "date"),
        "timestamp with time zone",
    ]
    assert server.execute(f"select col_description('{table}'::regclass, 1)") == [('It\'s 100%; \\ "text".',)]


def test_a_reader_is_never_blocked_and_sees_one_whole_build(warehouse, server):
    snapshots = []
    with server.connect() as old_reader, server.connect() as reader, ThreadPoolExecutor(1) as executor:
        old_reader.execute("set transaction isolation level repeatable read; select from aeromart.build_info")
        export, is_finished = executor.submit(run_export, warehouse, server), False
        while not is_finished:
            is_finished = export.done()
            reader.execute("set transaction isolation level repeatable read; set local lock_timeout = '1ms'")
            snapshots.append({reader.execute(SUMMARY_QUERY.format(mart)).fetchone() for mart in FLIGHT_MARTS})
            reader.commit()
        export.result()
        assert old_reader.execute(SUMMARY_QUERY.format("flights")).fetchone() == (1, 1, FLIGHT_COUNT)
    assert set(map(tuple, snapshots)) == {((build, build, FLIGHT_COUNT),) for build in (1, 2)}


def test_an_export_that_is_killed_half_way_changes_nothing(warehouse, server):
    command = [sys.executable, "-m", "aeromart", "export", server.url, "--warehouse", warehouse]
    size_query = "select pg_relation_size('aeromart.flight_outlook')"
    initial_size = server.execute(size_query)
    with server.connect() as blocker:
        # The export stops at this table, which is its last.
        blocker.execute("lock table aeromart.flights in share mode")
        with subprocess.Popen(command) as process:
            try:
                wait_until(lambda: server.execute("select from pg_locks where not granted"))
            finally:
                process.kill()
    assert server.execute(size_query) > initial_size
    wait_until(lambda: not server.execute("select from pg_stat_activity where application_name = 'aeromart'"))
    assert_has_build(server, 1)
    run_export(warehouse, server)
    assert_has_build(server, 2)


def test_concurrent_exports_do_not_duplicate_rows(warehouse, server):
    with ThreadPoolExecutor(2) as executor:
        list(executor.map(run_export, [warehouse] * 2, [server] * 2))
    assert_has_build(server, 2)


def test_a_failed_query_during_the_copy_changes_nothing(warehouse, server):
    view = "select 'F' as flight_id, if(range < 150000, 2, error('no')) as build from range(200000)"
    execute_sql(warehouse, f"create view fuel_predictions as {view}")
    with pytest.raises(UserError, match=r"Cannot write to .*Error: no"):
        run_export(warehouse, server)
    assert_has_build(server, 1)


def test_users_views_and_indexes_survive_added_and_removed_columns_and_marts(warehouse, server):
    server.execute(
        """create view aeromart.mine as select * from aeromart.flights;
        create view aeromart.my_delays as select * from aeromart.delay_predictions;
        create index my_index on aeromart.flights (flight_id); create table aeromart.notes as select 'mine'"""
    )
    execute_sql(
        warehouse,
        """alter table flights add column gate varchar default 'A1'; comment on column flights.gate is 'The gate.';
        alter table flights drop column is_open; drop table delay_predictions;
        alter table flight_outlook alter build type double""",
    )
    run_export(warehouse, server)
    assert server.execute("select * from aeromart.mine where flight_id = 'F1'") == [("F1", 2, None)]
    assert server.execute("select distinct gate, col_description(tableoid, 4) from aeromart.flights") == [
        ("A1", "The gate.")
    ]
    assert server.execute("select distinct pg_typeof(build)::text from aeromart.flight_outlook") == [
        ("double precision",)
    ]
    assert server.execute("select * from aeromart.my_delays") == []
    assert (
        server.execute("select * from aeromart.notes, pg_get_indexdef('aeromart.my_index'::regclass)")[0][0] == "mine"
    )

    execute_sql(warehouse, "alter table flights alter build type double")
    with pytest.raises(UserError, match=r"view aeromart\.mine .*Drop that view"):
        run_export(warehouse, server)


def test_a_users_table_is_never_replaced(warehouse, server):
    server.execute("alter table aeromart.flights rename to archive")
    run_export(warehouse, server)
    assert server.execute(SUMMARY_QUERY.format("archive")) == [(1, 1, FLIGHT_COUNT)]
    server.execute("drop table aeromart.flights; create table aeromart.flights as select 'mine'")
    with pytest.raises(UserError, match="did not create flights"):
        run_export(warehouse, server)
    assert server.execute("select * from aeromart.flights") == [("mine",)]


def test_a_role_needs_only_to_own_the_schema(tmp_path, server):
    from aeromart.postgres.export import export_to_postgres

    server.execute(f"create role loader login password '{PASSWORD}'; create schema aeromart authorization loader")
    destination = Destination(server.url.replace("reader@", "loader@"))
    export_to_postgres(write_warehouse(tmp_path / "ops.duckdb", 1), destination, with_landings=False)
    assert_has_build(server, 1)


def test_a_live_file_replaces_its_flights_and_the_open_ones_and_keeps_the_history(warehouse, server, tmp_path):
    live_file = write_warehouse(
        tmp_path / "ops-live.duckdb",
        2,
        """drop table flights; delete from flight_outlook where flight_id not in ('F0', 'F1', 'F9');
        delete from delay_predictions where flight_id not in ('F0', 'F9')""",
    )
    for _ in range(2):
        run_export(live_file, server)
    rows_query = "select flight_id, build from aeromart.{} where flight_id in ('F0', 'F1', 'F2', 'F8', 'F9') order by 1"
    assert server.execute(rows_query.format("flight_outlook")) == [("F0", 2), ("F1", 2), ("F8", 1), ("F9", 2)]
    assert server.execute(rows_query.format("delay_predictions")) == [("F0", 2), ("F8", 1), ("F9", 2)]
    assert server.execute(SUMMARY_QUERY.format("flights")) == [(1, 1, FLIGHT_COUNT)]
    assert server.execute("select count(*) from aeromart.build_info") == [(1,)]

    export_marts(warehouse, tmp_path / "out", with_landings=False)
    with pytest.raises(UserError, match="Choose another directory"):
        export_marts(live_file, tmp_path / "out", with_landings=False)


def test_a_wrong_password_is_reported_with_the_remedy(warehouse, server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", f"not-{PASSWORD}")
    with pytest.raises(UserError, match=r"authentication failed.*PGPASSWORD") as raised:
        run_export(warehouse, server)
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize(
    "target",
    [
        "postgresql://me:{secret}@{address}/x",
        "postgres://me:a/b@{secret}@{address}/x",
        "postgresql://{address}/x?pass%77ord={secret}",
        "postgresql:/me:{secret}@{address}/x",
        "mysql://me:{secret}@{address}/x",
        "host={address} password={secret}",
    ],
)
def test_a_connection_string_with_a_password_is_rejected_without_echoing_it(target):
    target = target.format(secret=PASSWORD, address="127.0.0.1")
    assert is_connection_string(target)
    assert may_contain_password(target)
    with pytest.raises(UserError, match="PGPASSWORD") as raised:
        Destination(target)
    assert PASSWORD not in str(raised.value)


@pytest.mark.parametrize("arguments", ["export", "watch data --export", "watch data"])
def test_no_command_echoes_a_password(arguments, server, tmp_path):
    result = run_cli(*arguments.split(), server.url.replace("@", f":{PASSWORD}@"), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Remove it, and set PGPASSWORD" in result.stderr
    assert PASSWORD not in result.stderr
    assert list(tmp_path.iterdir()) == []
