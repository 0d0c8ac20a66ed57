"""A progress bar for TFX's own Beam steps, which report nothing.

They stream their records, so how far they have read is how far they have come.
"""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from ntp_tf.corpora.splits import SPLITS
from ntp_tf.progress import progress

SPLITS_READ = {
    "StatisticsGen": SPLITS,
    "Transform": ("train",),
    "Evaluator": ("valid",),
    "BulkInferrer": ("valid",),
}
_RECORDS = re.compile(r"(.*)/Split-(\w+)/\d+\.gz")  # as ExampleGen names them
_POLL_SECONDS = 0.1


@contextmanager
def reading_shown(splits: Sequence[str]) -> Iterator[Any]:
    """Follow this process through the records of `splits`, and yield the bar."""
    done = threading.Event()
    with progress("  reading records", unit="B", unit_scale=True) as bar:
        watcher = threading.Thread(target=_watch, args=(splits, bar, done), daemon=True)
        if not bar.disable:
            watcher.start()
        try:
            yield bar
        finally:
            done.set()
            if watcher.is_alive():
                watcher.join()


def _watch(splits: Sequence[str], bar: Any, done: threading.Event) -> None:
    sizes: dict[str, int] = {}
    seen: set[str] = set()
    while not done.wait(_POLL_SECONDS):
        opened = {
            file.path: file.position
            for file in psutil.Process().open_files()
            if (found := _RECORDS.fullmatch(file.path)) and found[2] in splits
        }
        if opened and not sizes:
            examples = Path(min(opened)).parents[1]
            files = (file for split in splits for file in examples.glob(f"Split-{split}/*"))
            sizes = {str(file): file.stat().st_size for file in files}
            bar.total = sum(sizes.values())
        seen |= opened.keys()
        if sizes:
            bar.update(max(0, sum(opened.get(path, sizes.get(path, 0)) for path in seen) - bar.n))
