"""Publishing preserves other clients' rows and the warehouse's owner and permissions."""

import os
import stat
import subprocess
import sys
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest

from aeromart.warehouse.files import get_work_database
from aeromart.warehouse.publish import get_work_directory
from harness import assert_success, query, run_cli

AS_OF_HOUR_QUERY = "select distinct hour(now_at) as hour from marts.build_info"
FUEL_QUERY = "from marts.fuel_predictions order by flight_id"
LOG_QUERY = "select task, flight_id, issued_at, prediction from marts.prediction_log order by 3, 1, 2, 4"
IS_ROOT = os.geteuid() == 0
OWNER, GROUP = (54321, 54322) if IS_ROOT else (os.geteuid(), os.getegid())


def execute_in_subprocess(warehouse, statement, *, then=""):
    """Executes `statement` in a separate process, and then the Python code `then`."""
    code = f"import duckdb, os, sys; client = duckdb.connect(sys.argv[1]); client.execute(sys.argv[2]); {then}"
    return subprocess.run([sys.executable, "-c", code, warehouse, statement], capture_output=True, text=True)


def execute_and_crash(warehouse, statement):
    assert_success(execute_in_subprocess(warehouse, statement, then="os._exit(0)"))
    assert warehouse.with_suffix(".duckdb.wal").exists()


@pytest.fixture(scope="module")
def concurrent_build(copy_airline, tmp_path_factory):
    """The results of a reader, a writer and a second build that run during a real build with `--only delay`."""
    airline = copy_airline(tmp_path_factory.mktemp("busy"))
    warehouse = airline.warehouse
    results = SimpleNamespace(warehouse=warehouse, fuel=query(warehouse, FUEL_QUERY), log=query(warehouse, LOG_QUERY))
    execute_and_crash(warehouse, "create table main.notes as select 'mine' as note")
    os.chown(warehouse, OWNER, GROUP)
    warehouse.chmod(0o640)
    command = [sys.executable, "-m", "aeromart", *airline.next_build, "--only", "delay"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as build:
        assert build.stderr.readline().startswith("[")
        results.writer = execute_in_subprocess(warehouse, "insert into main.notes values ('during')")
        results.second_build = run_cli(*airline.next_build)
        with duckdb.connect(warehouse, read_only=True) as reader:
            reader.execute("set TimeZone = 'UTC'")
            results.summary, errors = build.communicate()
            assert build.returncode == 0, errors
            results.reader_rows = reader.execute(AS_OF_HOUR_QUERY).fetchall()
    return results


def test_a_reader_neither_blocks_a_build_nor_sees_partial_results(concurrent_build):
    assert concurrent_build.reader_rows == [(6,)]
    assert query(concurrent_build.warehouse, AS_OF_HOUR_QUERY)["hour"].item() == 12


def test_a_writer_and_a_second_build_are_locked_out(concurrent_build):
    assert "Could not set lock" in concurrent_build.writer.stderr
    assert "Another build is running" in concurrent_build.second_build.stderr


def test_rows_in_a_crashed_clients_wal_are_preserved_and_the_wal_is_not_replayed(concurrent_build):
    assert query(concurrent_build.warehouse, "from main.notes")["note"].tolist() == ["mine"]
    assert not concurrent_build.warehouse.with_suffix(".duckdb.wal").exists()


def test_owner_group_and_mode_are_preserved_and_the_work_directory_is_private(concurrent_build):
    status, work_directory = concurrent_build.warehouse.stat(), get_work_directory(concurrent_build.warehouse)
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (OWNER, GROUP, 0o640)
    assert stat.S_IMODE(work_directory.stat().st_mode) == 0o700
    work_file = get_work_database(concurrent_build.warehouse)
    assert stat.S_IMODE(work_file.stat().st_mode) == 0o600
    assert {path.stat().st_uid for path in [work_file, work_directory, *work_directory.rglob("*")]} == {OWNER}


def test_only_preserves_other_tasks_rows_and_omits_them_from_the_summary(concurrent_build):
    pd.testing.assert_frame_equal(query(concurrent_build.warehouse, FUEL_QUERY), concurrent_build.fuel)
    log = query(concurrent_build.warehouse, LOG_QUERY)
    pd.testing.assert_frame_equal(log.iloc[: len(concurrent_build.log)], concurrent_build.log)
    assert set(log.iloc[len(concurrent_build.log) :]["task"]) == {"delay", "arrival_delay"}
    assert query(concurrent_build.warehouse, "select count(actual) as n from marts.prediction_log")["n"].item() > 5
    assert "delay: " in concurrent_build.summary
    assert [line for line in concurrent_build.summary.splitlines() if "fuel" in line] == [
        "Left as they were by --only: fuel, arrival, landing."
    ]


@pytest.mark.parametrize("is_first_build", [False, True])
def test_a_write_that_bypasses_the_lock_aborts_publishing(airline, quick_build, is_first_build):
    if is_first_build:
        airline.warehouse.unlink()
    # Closing any descriptor of the file releases the build's lock, which simulates a file system without locks.
    client = "import duckdb; duckdb.connect('aeromart.duckdb').execute('create table notes as select 7 as n')"
    during = f"""
import subprocess
os.path.exists("aeromart.duckdb") and open("aeromart.duckdb").close()
subprocess.run([sys.executable, "-c", {client!r}], check=True)"""
    assert "Another program changed" in quick_build("--allow-other-data", during=during).stderr
    assert query(airline.warehouse, "from notes")["n"].item() == 7


def test_an_open_write_connection_fails_a_build_immediately(airline, quick_build):
    with duckdb.connect(airline.warehouse):
        assert "must do so read-only" in quick_build().stderr


def test_a_read_only_warehouse_is_reported(airline):
    airline.warehouse.chmod(0o444)
    assert f"Error: {airline.warehouse} is read-only." in run_cli(*airline.next_build).stderr


def test_a_first_warehouse_has_the_mode_of_any_new_file(airline, quick_build):
    airline.warehouse.rename(airline.directory / "built.duckdb")
    during = "copy.close(); import shutil; shutil.copyfile('built.duckdb', environment['AEROMART_WAREHOUSE'])"
    assert_success(quick_build(before="os.umask(0o027)", during=during))
    assert stat.S_IMODE(airline.warehouse.stat().st_mode) == 0o640


def test_a_group_with_write_permission_can_access_the_work_directory(airline, quick_build):
    airline.warehouse.chmod(0o664)
    assert_success(quick_build())
    assert get_work_directory(airline.warehouse).stat().st_mode & 0o777 == 0o770


@pytest.mark.skipif(not IS_ROOT, reason="only root can make a file of a group that it is not in")
def test_an_account_that_cannot_preserve_the_group_is_rejected(airline, quick_build):
    os.chown(airline.warehouse, -1, GROUP)
    airline.warehouse.chmod(0o640)
    chown_stub = "def deny_chown(*arguments, **options): raise PermissionError\nos.chown = deny_chown"
    assert "would lock that group out" in quick_build(before=chown_stub).stderr
    assert airline.warehouse.stat().st_gid == GROUP


def test_a_failed_rename_on_windows_preserves_the_warehouse_and_its_wal(airline, quick_build):
    execute_and_crash(airline.warehouse, "create table main.notes as select 'mine' as note")
    windows_stub = """
from aeromart.warehouse import publish
publish.RENAME_TIMEOUT_S, publish.CAN_RENAME_OVER_OPEN_FILE = 0.2, False
def replace(new, old, replace=os.replace):
    if str(old).endswith("aeromart.duckdb"):
        raise PermissionError(13, "Access is denied")
    replace(new, old)
os.replace = replace"""
    assert "close it in BI tools" in quick_build(before=windows_stub).stderr
    assert query(airline.warehouse, "select table_name from duckdb_tables() where schema_name = 'main'").to_numpy() == [
        ["notes"]
    ]
