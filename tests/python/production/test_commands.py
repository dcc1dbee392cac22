"""The real `build`, `status` and `watch` commands on the demo's warehouse, with a webhook and a PostgreSQL server."""

import json
import shutil
import signal
import subprocess
import sys

import pandas as pd

from aeromart.live.files import LIVE_MARTS
from aeromart.warehouse.export import export_marts
from harness import query, run_cli
from postgres_server import PASSWORD
from production.helpers import WEBHOOK_SECRET, wait_until

WATCH_CODE = """
import signal
from aeromart.cli.app import main
from aeromart.live import export_and_alert
# A shell starts background jobs, such as a test run, with the signal ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
export_and_alert.EXPORT_INTERVAL_S = 1
main()"""


def test_a_failed_build_alerts_and_appears_in_the_status(demo_warehouse, webhook, tmp_path):
    warehouse = shutil.copy(demo_warehouse, tmp_path / "aeromart.duckdb")
    warehouse.chmod(0o444)
    assert run_cli("build", demo_warehouse.with_name("demo"), cwd=tmp_path).returncode == 1
    assert webhook.alerts[0].startswith(f"Problem: The build failed. {warehouse} is read-only.")

    result = run_cli("status", "--json", cwd=tmp_path)
    status = json.loads(result.stdout)
    assert (result.returncode, status["error"], result.stderr) == (1, None, "")
    assert "is read-only" in status["last_build"]["error"]
    assert {feed["input_table"] for feed in status["feeds"] if feed["is_stale"]} >= {"flights", "weather", "tracks"}
    serving_models = query(warehouse, "select model_id from marts.models where is_serving")["model_id"]
    assert {model["serving_model_id"] for model in status["models"]} == set(serving_models)
    assert len(status["checks"]) == len(query(warehouse, "from marts.model_health"))
    assert len(webhook.alerts) == len(status["problems"])

    output = run_cli("status", cwd=tmp_path).stdout
    assert all(text in output for text in ("and failed.", "STALE", "accuracy", "NOT OK", *serving_models))


def test_a_watch_continues_while_the_server_is_down_and_then_exports(demo_warehouse, server, webhook, tmp_path):
    data_dir = shutil.copytree(demo_warehouse.with_name("demo"), tmp_path / "data")
    shutil.copy(demo_warehouse, tmp_path / "aeromart.duckdb")
    for name in ("tracks", "recorder"):
        (data_dir / f"{name}.parquet").unlink()
    live_file, log_path = tmp_path / "aeromart-live.duckdb", tmp_path / "watch.log"

    def list_alerts(subject):
        return [alert.partition(":")[0] for alert in webhook.alerts if subject in alert]

    server.stop()
    command = [sys.executable, "-c", WATCH_CODE, "watch", "data", "--export", server.url]
    with log_path.open("w") as log, subprocess.Popen(command, cwd=tmp_path, stdout=log, stderr=log) as process:
        try:
            wait_until(lambda: list_alerts("export to PostgreSQL") or process.poll(), timeout_s=600)
            (data_dir / "weather.parquet").write_bytes(b"PAR1 not a table PAR1")
            wait_until(lambda: list_alerts("weather.parquet") or process.poll())
            server.start()
            wait_until(lambda: len(list_alerts("export to PostgreSQL")) == 2 or process.poll())
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0, log_path.read_text()
        finally:
            process.kill()
    assert list_alerts("export to PostgreSQL") == ["Problem", "Resolved"]
    assert list_alerts("weather.parquet") == list_alerts("feed flights") == ["Problem"]
    outlook_query = "select flight_id, late_probability from {}.flight_outlook where late_probability is not null"
    expected = dict(query(live_file, outlook_query.format("marts")).to_numpy().tolist())
    assert len(expected) > 20
    assert dict(server.execute(outlook_query.format("aeromart"))) == expected
    assert "Connection refused" in log_path.read_text()
    for path in (path for path in tmp_path.rglob("*") if path.is_file()):
        assert not any(secret.encode() in path.read_bytes() for secret in (PASSWORD, WEBHOOK_SECRET)), path

    assert sorted(export_marts(live_file, tmp_path / "out", with_landings=False).marts) == sorted(LIVE_MARTS)
    assert len(pd.read_parquet(tmp_path / "out" / "flight_outlook.parquet").dropna(subset="late_probability")) == len(
        expected
    )


def test_the_url_of_a_spark_master_is_not_taken_for_a_database():
    assert "Missing argument 'DATA_DIR'" in run_cli("spark", "--master", "spark://127.0.0.1:7077").stderr
