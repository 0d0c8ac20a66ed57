"""The README's plot: theorems proved against CPU time, by us and by the strongest peer.

python benchmarks/proofs_over_time.py OUT docs/proofs_over_time.png    OUT: from results.sh
"""

from pathlib import Path

import click
import msgspec
import numpy as np
from matplotlib.figure import Figure

from ntp_tf.bench.rows import ROWS, Row

RUNS = {
    "chainy": "MPTP2078 chainy",
    "mizar40": "Mizar40",
    "hol4": "HOL4",
    "longer": "40 of chainy, given 30 s",
}
SYSTEMS = {"auto": "ntp-tf", "hammer": "k-NN hammer over Vampire, cvc5 and E"}


@click.command(help=__doc__)
@click.argument("out", type=Path)
@click.argument("plot", type=Path)
def main(out: Path, plot: Path) -> None:
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    panels = figure.subplots(1, len(RUNS), sharey=True)
    for axes, (run, title) in zip(panels, RUNS.items(), strict=True):
        lines = msgspec.json.Decoder(Row).decode_lines((out / run / ROWS).read_bytes())
        rows = {(row.system, row.problem): row for row in lines}
        problems = [problem for system, problem in rows if system == "auto"]
        limit = rows["auto", problems[0]].limit_s
        seconds = np.geomspace(0.05, limit, 100)
        for system, label in SYSTEMS.items():
            own = [rows[system, problem] for problem in problems]
            times = np.sort([row.cpu_s for row in own if row.solved])
            axes.plot(seconds, 100 * times.searchsorted(seconds, "right") / len(own), label=label)
        axes.set(title=title, xscale="log", xlabel="CPU seconds", ylim=(0, 100))
        ticks = sorted({0.1, 1, 5, limit})
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("% of test theorems proved")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.savefig(plot, dpi=90)


if __name__ == "__main__":
    main()
