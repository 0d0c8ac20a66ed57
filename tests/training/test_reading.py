import io
import time

from ntp_tf.progress import shown_on
from ntp_tf.training.reading import reading_shown


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_the_bar_follows_the_records_of_its_splits(tmp_path):
    for name, size in {
        "Split-train/0.gz": 100,
        "Split-train/1.gz": 300,
        "Split-test/0.gz": 7,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(bytes(size))

    def reaches(count):
        deadline = time.monotonic() + 30
        while bar.n != count and time.monotonic() < deadline:
            time.sleep(0.01)
        return (bar.n, bar.total) == (count, 400)

    with shown_on(Terminal()), reading_shown(["train"]) as bar:
        with (tmp_path / "Split-train/1.gz").open("rb", buffering=0) as file:
            file.read(50)
            assert reaches(50)
        with (tmp_path / "Split-train/0.gz").open("rb", buffering=0) as file:
            file.read(10)
            assert reaches(310)
