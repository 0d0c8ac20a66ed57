import json

import pytest

from ntp_tf.errors import InputError
from ntp_tf.loop.report import Report


def test_a_report_of_format_1_keeps_its_turns_and_a_copy(tmp_path):
    verdict = {"blessed": True, "reason": "why", "candidate": "model", "proved": 3}
    old = {"inputs": "digest None 200 300", "before": {"valid": 2}, "turns": [verdict], "format": 1}
    (path := tmp_path / "loop.json").write_text(json.dumps(old))
    report = Report.read(path)
    assert (report.inputs, report.turns[0].verdicts["clauses"].proved) == ("digest", 3)
    report.write(path)
    assert Report.read(path) == report
    assert json.loads((tmp_path / "loop-1.json").read_text()) == old
    assert "| turn 1     | 0          | clauses " in report.table()


@pytest.mark.parametrize(("text", "cause"), [("[]", "not a loop's"), ('{"format": 3}', "upgrade")])
def test_another_file_is_refused(tmp_path, text, cause):
    (path := tmp_path / "loop.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        Report.read(path)
