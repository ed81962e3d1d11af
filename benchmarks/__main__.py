"""`make bench`, or `python -m benchmarks --help`."""

import json
import os
from contextlib import closing

# Set before NumPy loads, and inherited by every process that is timed.
for _pool in ("OMP", "OPENBLAS", "MKL"):
    os.environ[f"{_pool}_NUM_THREADS"] = "1"
os.environ |= {"VECLIB_MAXIMUM_THREADS": "1", "FAIRNB_PROGRESS": "0"}

import click

from benchmarks import commands, earlier, report, scaling
from benchmarks.peers import ROOT, Peers
from benchmarks.races import RACES
from benchmarks.results import OUTPUT, Bench, Benchmark, Record
from benchmarks.timing import CLOCKS

BENCHMARKS: dict[str, Benchmark] = {
    **RACES,
    "audit": scaling.audit,
    "scaling": scaling.scaling,
    "start": commands.start,
    "report": earlier.report,
    "own-table": earlier.own_table,
    "cold-build": earlier.cold_build,
    "rebuild": commands.rebuild,
}
RATIOS, TIMINGS = OUTPUT / "benchmarks.json", OUTPUT / "timings.json"
_NAME = click.Choice(list(BENCHMARKS))


@click.command(epilog=f"The names: {', '.join(BENCHMARKS)}.")
@click.argument("names", nargs=-1, type=_NAME, metavar="[NAME]...")
@click.option(
    "--skip", multiple=True, type=_NAME, metavar="NAME", help="Leave it out."
)
@click.option(
    "--clock",
    type=click.Choice(list(CLOCKS)),
    default="wall",
    help="CPU time is the steadier on a busy machine.",
)
@click.option(
    "--publish", is_flag=True, help="Put the tables into book/manual/speed.md."
)
def main(names: list[str], skip: list[str], clock: str, publish: bool) -> None:
    """Run these benchmarks, or all. Others keep their last results."""
    os.chdir(ROOT)
    OUTPUT.mkdir(exist_ok=True)
    records = [
        row
        for path in (RATIOS, TIMINGS)
        if path.exists()
        for row in json.loads(path.read_bytes())
        if row.get("benchmark") in BENCHMARKS
    ]
    with closing(Peers()) as peers:
        for name in [n for n in names or BENCHMARKS if n not in skip]:
            # Saved first, so that a failed check leaves no old ratio standing.
            records = [row for row in records if row["benchmark"] != name]
            _save(records)
            for row in BENCHMARKS[name](name, Bench(peers, clock)):
                click.echo(_line(row))
                records.append(row | {"benchmark": name, "clock": clock})
            _save(records)
    tables = "\n\n".join(report.tables(records).values())
    (OUTPUT / "benchmarks.md").write_text(f"{tables}\n", encoding="utf-8")
    click.echo(f"\n{tables}")
    if publish:
        report.publish(records)


def _save(records: list[Record]) -> None:
    records.sort(key=lambda row: list(BENCHMARKS).index(row["benchmark"]))
    for path, compared in [(RATIOS, True), (TIMINGS, False)]:
        rows = [row for row in records if ("ratio" in row) == compared]
        path.write_text(json.dumps(rows, indent=1), encoding="utf-8")


def _line(row: Record) -> str:
    line = f"{row['name']}: {report.duration(row['seconds'])}"
    if "ratio" in row:
        line += f", {report.times(row['ratio'])} (target {row['target']:,}×)"
    return line


main()
