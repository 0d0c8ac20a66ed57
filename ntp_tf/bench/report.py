"""A benchmark's summary as text, JSON and one self-contained HTML page."""

import io
from collections.abc import Sequence
from pathlib import Path

import msgspec
from matplotlib.figure import Figure

from ntp_tf.bench.rows import Row
from ntp_tf.bench.summary import Summary
from ntp_tf.files import FileKind, check_output, write_text
from ntp_tf.pages import render

_JSON, _PAGE = "report.json", "report.html"


def as_text(summary: Summary) -> str:
    width = max(map(len, ["system", *summary.missing, *(score.system for score in summary.scores)]))
    lines = [f"{'system':{width}}  proved     of    CPU s  per CPU s  satisfiable  faults"]
    lines += [
        f"{s.system:{width}}  {s.proved:6} {s.problems:6} {s.cpu_s:8.1f} {s.per_cpu_second:10.3f}"
        f" {s.satisfiable:12} {len(s.faults):7}"
        for s in summary.scores
    ]
    lines += [f"{system:{width}}  missing: {why}" for system, why in summary.missing.items()]
    lines.append(f"any but the peers: {summary.union}")
    lines += [
        f"{s.system} without a trained sibling: {s.proved} of {s.problems}"
        for s in summary.without_siblings
    ]
    lines += [
        f"{c.system} against {c.baseline}: {c.proved - c.baseline_proved:+} of {c.problems}"
        f" (95%: {c.interval[0]:+.0f} to {c.interval[1]:+.0f})"
        for c in summary.comparisons
    ]
    lines += [f"{s.system} on {p}: {why}" for s in summary.scores for p, why in s.faults.items()]
    lines += [
        f"{s.system} failed on {len(s.errors)}, such as {problem}: {s.errors[problem]}"
        for s in summary.scores
        for problem in list(s.errors)[:1]
    ]
    lines += [
        f"{s.system} got only {s.time_received:.0%} of its CPU time; run it on an idle machine"
        for s in summary.scores
        if s.starved
    ]
    lines += [f"systems disagree on {problem}" for problem in summary.disputed]
    return "\n".join(lines)


def check_report(out: Path) -> None:
    check_output(
        out / _JSON, FileKind.opening_with("a report", rb'\{\s*"format": \d+,\s*"setting"')
    )
    check_output(out / _PAGE, FileKind.opening_with("a report", rb"<!DOCTYPE.*<title>ntp bench"))


def write_report(summary: Summary, rows: Sequence[Row], out: Path) -> None:
    write_text(out / _JSON, msgspec.json.format(msgspec.json.encode(summary)).decode())
    curves = _curves(summary, rows) if rows else ""
    write_text(out / _PAGE, render("benchmark.html", summary=summary, curves=curves))


def _curves(summary: Summary, rows: Sequence[Row]) -> str:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    for score in summary.scores:
        own = [row for row in rows if row.system == score.system]
        times = sorted(row.cpu_s for row in own if row.solved)
        shares = [100 * n / len(own) for n in (*range(1, len(times) + 1), len(times))]
        label = score.system.replace("$", r"\$")
        axes.step([*times, max(row.limit_s for row in own)], shares, where="post", label=label)
    longest = max(row.limit_s for row in rows)
    axes.set(xscale="log", xlabel="CPU seconds for the problem", ylabel="% proved")
    axes.set(xlim=(longest / 1000, longest * 1.1), ylim=(0, 100))
    axes.grid(alpha=0.3)
    axes.legend()
    svg = io.StringIO()
    figure.savefig(svg, format="svg")
    return svg.getvalue()[svg.getvalue().index("<svg") :]
