"""The parse cache: typed rows in Parquet, and a manifest that maps each input file to its rows.

Files that are parsed together share a segment, so that loading thousands of files does not take thousands of reads.
A file's last accepted version stays in the cache until a published load has replaced it.
"""

import glob
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Literal
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field, ValidationError

from aeromart.inputs.contract import load_contract
from aeromart.quoting import quote_literal
from aeromart_ml.errors import UserError

#: How long a load waits for another process to finish parsing.
LOCK_TIMEOUT_S = 600

#: A segment's files: its rows, and sidecar files with its rejections and with a summary of its sample batches.
type FileKind = Literal["rows", "problems", "batches"]


class Part(BaseModel):
    """The metadata of one file or sheet. Times are in Unix microseconds."""

    name: str
    segment: str
    rows_read: int
    rows_filtered: int
    #: The locale format values that its cells determine, and those inherited from files with the same header.
    detected_format: dict[str, str] = {}
    inherited_format: dict[str, str | None] = {}
    file_at: int | None = None
    #: The latest timestamp in any column. None unless every row has a timestamp.
    last_at: int | None = None
    #: The first and last scheduled departure.
    covers_from: int | None = None
    covers_to: int | None = None
    #: By column: the cells that are not empty, whether or not they could be parsed.
    cell_counts: dict[str, int] = {}


class Entry(BaseModel):
    #: Changes whenever the file does.
    fingerprint: str
    #: Identifies this parse of the file.
    version: str = Field(default_factory=lambda: uuid4().hex)
    #: Whether a build or a live refresh has validated and published this version.
    is_accepted: bool = False
    has_final_line_break: bool = False
    parts: list[Part] = []
    #: The name and reason of each skipped file or sheet.
    skipped: list[tuple[str, str]] = []

    @property
    def row_count(self) -> int:
        return sum(part.rows_read for part in self.parts)


#: By the digest of a feed's settings, then by file name.
type Entries = dict[str, dict[str, Entry]]


class Segment(BaseModel):
    header: tuple[str, ...]
    units: tuple[str, ...]
    part_count: int
    file_kinds: list[FileKind] = ["rows"]


class Manifest(BaseModel):
    version: str
    #: The latest parse of each file.
    entries: Entries = {}
    #: The accepted versions of files that have since been changed or removed.
    superseded: Entries = {}
    segments: dict[str, Segment] = {}
    #: By reader (build or live refresh): the segments that its latest views may still read.
    in_use: dict[str, list[str]] = {}


class Cache:
    def __init__(self, directory: Path) -> None:
        self.directory = directory.absolute() / "segments"
        self.manifest = Manifest(version=_compute_loader_version())

    def get_path(self, segment_id: str, kind: FileKind = "rows") -> Path:
        return self.directory / f"{segment_id}.{kind}.parquet"

    def get_accepted_entries(self, feed_key: str) -> dict[str, Entry]:
        """Returns the last accepted version of each of the feed's files, including files that have been removed."""
        entries = self.manifest.entries.get(feed_key, {})
        accepted = {name: entry for name, entry in entries.items() if entry.is_accepted}
        return self.manifest.superseded.get(feed_key, {}) | accepted

    def build_scan_sql(self, parts: Iterable[Part], kind: FileKind = "rows") -> str | None:
        """Returns a SQL relation with the records of `kind` of `parts`, or None if their segments have none."""
        whole_paths, queries = [], []
        for segment_id, segment_parts in _group_by_segment(parts).items():
            segment, path = self.manifest.segments[segment_id], self.get_path(segment_id, kind)
            if kind in segment.file_kinds and len(segment_parts) == segment.part_count:
                whole_paths.append(path)
            elif kind in segment.file_kinds:
                names = ", ".join(quote_literal(part.name) for part in segment_parts)
                queries.append(f"from {build_read_sql([path])} where source_file in ({names})")
        queries += [f"from {build_read_sql(whole_paths)}"] if whole_paths else []
        return f"({' union all by name '.join(queries)})" if queries else None

    def replace_entries(self, connection: DuckDBPyConnection, entries: Entries) -> None:
        """Replaces the manifest's entries. Accepted versions that `entries` lacks become superseded."""
        manifest, versions = self.manifest, {entry.version for entry in _list_entries(entries)}
        manifest.superseded = {
            key: superseded
            for key in manifest.entries | manifest.superseded
            if (superseded := {n: e for n, e in self.get_accepted_entries(key).items() if e.version not in versions})
        }
        manifest.entries = entries
        # Superseded rows get their own segments, so that deleting them later needs no rewrite.
        for group in (entries, manifest.superseded):
            for parts in _group_by_segment(_list_parts(group)).values():
                if len(parts) < manifest.segments[parts[0].segment].part_count:
                    self._move_to_new_segment(connection, parts)

    def _move_to_new_segment(self, connection: DuckDBPyConnection, parts: list[Part]) -> None:
        segment, segment_id = self.manifest.segments[parts[0].segment], uuid4().hex
        for kind in segment.file_kinds:
            rows = f"from {self.build_scan_sql(parts, kind)}"
            connection.execute(build_copy_sql(rows, self.get_path(segment_id, kind)))
        self.manifest.segments[segment_id] = segment.model_copy(update={"part_count": len(parts)})
        for part in parts:
            part.segment = segment_id


def accept_versions(directory: Path, versions: Collection[str]) -> None:
    """Records that a load of the file `versions` was published, and evicts the versions that it replaced."""
    with open_cache(directory) as parse_cache:
        manifest = parse_cache.manifest
        for entry in _list_entries(manifest.entries):
            entry.is_accepted |= entry.version in versions
        for key, superseded in manifest.superseded.items():
            latest = manifest.entries.get(key, {})
            manifest.superseded[key] = {
                name: entry
                for name, entry in superseded.items()
                if entry.version in versions or (name in latest and not latest[name].is_accepted)
            }


@contextmanager
def open_cache(directory: Path) -> Iterator[Cache]:
    """Locks the cache. On exit, saves the manifest and deletes the segments that no entry and no reader uses."""
    parse_cache, manifest_path = Cache(directory), directory / "manifest.json"
    parse_cache.directory.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(directory / "lock").acquire(LOCK_TIMEOUT_S)
    except Timeout:
        raise UserError(
            f"Another build or watch has held the lock on {directory} for {LOCK_TIMEOUT_S} s. Wait for it, or stop it."
        ) from None
    with lock:
        old_json = manifest_path.read_bytes() if manifest_path.exists() else b""
        manifest = parse_cache.manifest = _load_manifest(
            old_json, {path.name for path in parse_cache.directory.iterdir()}
        )
        yield parse_cache
        parts = _list_parts(manifest.entries) + _list_parts(manifest.superseded)
        manifest.segments = {part.segment: manifest.segments[part.segment] for part in parts}
        if (new_json := manifest.model_dump_json().encode()) != old_json:
            manifest_path.with_suffix(".new").write_bytes(new_json)
            manifest_path.with_suffix(".new").replace(manifest_path)
        used_ids = set(manifest.segments).union(*manifest.in_use.values())
        for path in parse_cache.directory.iterdir():
            if path.name.partition(".")[0] not in used_ids:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def _list_entries(entries: Entries) -> list[Entry]:
    return [entry for files in entries.values() for entry in files.values()]


def _list_parts(entries: Entries) -> list[Part]:
    return [part for entry in _list_entries(entries) for part in entry.parts]


def _group_by_segment(parts: Iterable[Part]) -> dict[str, list[Part]]:
    groups = defaultdict(list)
    for part in parts:
        groups[part.segment].append(part)
    return groups


def _load_manifest(manifest_json: bytes, segment_files: set[str]) -> Manifest:
    """Drops all entries of another loader version, and those whose Parquet files are not in `segment_files`."""
    version = _compute_loader_version()
    try:
        manifest = Manifest.model_validate_json(manifest_json)
    except ValidationError:
        return Manifest(version=version)
    if manifest.version != version:
        return Manifest(version=version, in_use=manifest.in_use)
    missing_ids = {
        segment_id
        for segment_id, segment in manifest.segments.items()
        if any(f"{segment_id}.{kind}.parquet" not in segment_files for kind in segment.file_kinds)
    }
    for group in (manifest.entries, manifest.superseded) if missing_ids else ():
        for feed_key, entries in group.items():
            group[feed_key] = {
                name: entry for name, entry in entries.items() if missing_ids.isdisjoint(p.segment for p in entry.parts)
            }
    return manifest


@cache
def _compute_loader_version() -> str:
    """Hashes the loader's code, the contract and DuckDB's version. A change to any could alter the parsed rows."""
    code = b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return sha256(code + f"{load_contract()} {duckdb.__version__}".encode()).hexdigest()


def build_read_sql(paths: Iterable[Path]) -> str:
    literals = ", ".join(quote_literal(glob.escape(str(path))) for path in paths)
    return f"read_parquet([{literals}], hive_partitioning = false)"


def build_copy_sql(query: str, path: Path) -> str:
    return f"copy ({query}) to {quote_literal(str(path))} (format parquet)"
