"""Whatever could change a build's result makes the last build's record outdated."""

import os

import pytest

from aeromart.warehouse.input_record import InputRecord
from aeromart.warehouse.options import Options
from aeromart.warehouse.publish import create_work_directory


@pytest.fixture
def create_record(tmp_path):
    """The warehouse is inside its data directory."""
    warehouse = tmp_path / "aeromart.duckdb"
    for name in ("flights/monday.csv", "aeromart.duckdb", "aeromart.duckdb.work", "aeromart.duckdb.issued/0.parquet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("old")
    create_work_directory(warehouse)
    return lambda **options: InputRecord(Options.parse(data_dir=tmp_path, **options), warehouse)


@pytest.mark.parametrize(
    "name",
    [
        "flights/monday.csv",
        "flights/tuesday.csv",
        "aeromart.yml",
        "aeromart.duckdb",
        "aeromart.duckdb.work",
        "aeromart.duckdb.issued/1.parquet",
    ],
)
def test_a_new_or_changed_file_outdates_the_record(create_record, tmp_path, name):
    record = create_record()
    (tmp_path / "aeromart.duckdb").write_text("built")
    record.save()
    assert create_record().is_up_to_date()
    (tmp_path / name).write_text("{}")
    assert not create_record().is_up_to_date()


def test_a_file_that_is_replaced_during_the_build_with_the_same_size_and_time_is_read_again(create_record, tmp_path):
    record, path = create_record(), tmp_path / "flights" / "monday.csv"
    (replacement := path.with_name("new.csv")).write_text("new")
    os.utime(replacement, ns=(path.stat().st_atime_ns, path.stat().st_mtime_ns))
    replacement.replace(path)
    record.save()
    assert not create_record().is_up_to_date()


def test_another_option_or_library_outdates_the_record(create_record, tmp_path_factory, monkeypatch):
    create_record().save()
    assert not create_record(as_of="2025-03-01").is_up_to_date()
    monkeypatch.syspath_prepend(site_packages := tmp_path_factory.mktemp("site-packages"))
    assert create_record().is_up_to_date()
    (site_packages / "xgboost-99.0.dist-info").mkdir()
    assert not create_record().is_up_to_date()


@pytest.mark.parametrize(
    ("options", "settings"),
    [
        ({"retrain": True}, "{}"),
        ({"full_refresh": True}, "{}"),
        ({}, "tables: {weather: {database: ops.sqlite, query: 'select 1'}}"),
        ({}, "delay: {methods: {mine: {estimator: sklearn.linear_model.Ridge}}}"),
    ],
)
def test_some_builds_are_never_up_to_date(create_record, tmp_path, options, settings):
    (tmp_path / "aeromart.yml").write_text(settings)
    create_record(**options).save()
    assert not create_record(**options).is_up_to_date()
