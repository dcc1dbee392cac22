"""A temporary copy of a warehouse's parse cache, for the commands that load its files and must not change it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from aeromart.warehouse.publish import get_work_directory

#: Larger files are linked instead of copied. Small ones hold the live feeds, which a running watch may replace.
MAX_COPIED_BYTES = 16 * 2**20


@contextmanager
def open_cache_copy(warehouse: Path) -> Iterator[Path]:
    """Yields a private cache directory. It takes no lock: the loader parses again whatever is missing from the copy."""
    source = get_work_directory(warehouse.resolve()) / "cache"
    with TemporaryDirectory(prefix="aeromart-") as directory:
        copy = Path(directory, "cache")
        (copy / "segments").mkdir(parents=True)
        with suppress(OSError):
            # The manifest comes first, because it lists only segments that are completely written.
            shutil.copyfile(source / "manifest.json", copy / "manifest.json")
            for path in (source / "segments").iterdir():
                with suppress(FileNotFoundError):
                    _link_or_copy(path, copy / "segments" / path.name)
        yield copy


def _link_or_copy(source: Path, target: Path) -> None:
    if source.stat().st_size > MAX_COPIED_BYTES:
        # Windows lets only some accounts create links.
        with suppress(OSError):
            target.symlink_to(source)
            return
    # A partial copy, as on a full disk, must not have the segment's name.
    Path(shutil.copyfile(source, target.with_suffix(".partial"))).replace(target)
