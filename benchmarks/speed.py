"""Time symverify on documents, through the command line and through the API.

Run `python benchmarks/speed.py`. Add `--limit SECONDS` to allow longer runs, and more repeats.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import symverify

PROOFS = Path(__file__).resolve().parent.parent / "proofs"
REPEATS = 3

HYPOTHESES = (
    r"Let $a, b \in \mathbb{R}$. Let $\eta, L > 0$. Assume $\eta \le 1/L$. "
    r"Let $n \ge 1$ be an integer. Let $x, y, g \in \mathbb{R}^d$. "
    r"Let $f : \mathbb{R}^d \to \mathbb{R}$ be convex and $L$-smooth. "
    r"Let $D_t \ge 0$ for all $t \ge 1$."
)

# Each K becomes a number of 2 or more that is new to the step, so that no two steps are the same.
TRUE = (
    r"(a + K b)^2 = a^2 + 2 \cdot K a b + K^2 b^2",
    r"a b \le \frac{a^2}{2 \cdot K \eta} + \frac{K \eta b^2}{2}",
    r"\|x - K \eta g\|^2 = \|x\|^2 - 2 \cdot K \eta \langle g, x \rangle + K^2 \eta^2 \|g\|^2",
    r"\|x + y\|^2 \le (1 + K) \|x\|^2 + (1 + 1/K) \|y\|^2",
    r"\eta - \frac{L \eta^2}{K} \ge (1 - 1/K) \eta",
    r"\log(1 + K \eta) \le K \eta",
    r"\sum_{t=1}^n (D_t - D_{t+1} + K \eta) \le D_1 + K n \eta",
    r"f(x + K g) \ge f(x) + K \langle \nabla f(x), g \rangle",
    r"f(y - \frac{1}{K L} \nabla f(y)) \le f(y) - \frac{1}{2 \cdot K L} \|\nabla f(y)\|^2",
    r"|a + K b| \le |a| + K |b|",
)
FALSE = (
    r"(a + K b)^2 = a^2 + K^2 b^2",
    r"\|x + K y\|^2 \le \|x\|^2 + K^2 \|y\|^2",
    r"f(x + K g) \le f(x) + K \langle \nabla f(x), g \rangle",
)
# True, but beyond a search for certificates: it rests on the irrationality of a cube root.
HARD = (r"(n + K)^3 \ne 2 n^3",)

ONE_STEP = r"Let $a, b \in \mathbb{R}$. Then $2 a b \le a^2 + b^2$."


class Run(NamedTuple):
    seconds: float
    counts: Counter[str]


def document(templates: Sequence[str], steps: int, per_section: int) -> str:
    parts = []
    for k in range(steps):
        if k % per_section == 0:
            parts += [f"# Section {k // per_section + 1}", HYPOTHESES]
        formula = templates[k % len(templates)].replace("K", str(k + 2))
        parts.append(f"Then\n$$\n{formula}.\n$$")
    return "\n\n".join(parts) + "\n"


def workloads(folder: Path) -> dict[str, Path]:
    def write(name: str, text: str) -> Path:
        path = folder / f"{name}.md"
        path.write_text(text, encoding="utf-8")
        return path

    paths = {"one step": write("one", ONE_STEP), "proofs/": PROOFS}
    for steps in (100, 1000):
        for layout, size in (("sections of 10", 10), ("one scope", steps)):
            text = document(TRUE, steps, size)
            paths[f"{steps:,} steps, {layout}"] = write(f"{steps}-{size}", text)
    mixed = (*TRUE[:6], *FALSE, *HARD)
    paths["20 steps, 6 false and 2 hard"] = write("mixed", document(mixed, 20, 10))
    return paths


def cache_bytecode(folder: Path) -> None:
    """Let new processes start from compiled modules, as they do in an installed package."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(folder)
    through_cli(PROOFS, 60)


def through_cli(path: Path, limit: float) -> Run | None:
    command = [sys.executable, "-m", "symverify", "check", "--json", str(path)]
    start = time.perf_counter()
    try:
        output = subprocess.run(command, stdout=subprocess.PIPE, timeout=limit, check=False).stdout
    except subprocess.TimeoutExpired:
        return None
    return Run(time.perf_counter() - start, +Counter(json.loads(output)["summary"]))


def timed_check(path: Path) -> Run:
    start = time.perf_counter()
    report = symverify.check(path)
    return Run(time.perf_counter() - start, Counter(step.status.value for step in report.steps))


def through_api(path: Path, limit: float) -> Run | None:
    """Time one call in a new process, after a small document has loaded the solvers."""
    with tempfile.TemporaryDirectory() as folder:
        warm_up = Path(folder) / "warm-up.md"
        warm_up.write_text(document(TRUE[::-1], len(TRUE), len(TRUE)), encoding="utf-8")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(timed_check, (warm_up,))
            try:
                return pool.apply_async(timed_check, (path,)).get(limit)
            except multiprocessing.TimeoutError:
                return None


def repeated(measure: Callable[[Path, float], Run | None], path: Path, limit: float) -> list[Run]:
    """Up to `REPEATS` runs, but none that would take their total past a third of the limit."""
    runs: list[Run] = []
    while len(runs) < REPEATS and (run := measure(path, limit)) is not None:
        runs.append(run)
        if sum(done.seconds for done in runs) + run.seconds > limit / 3:
            break
    return runs


def best(runs: list[Run]) -> Run:
    return min(runs, key=lambda run: run.seconds)


def cell(runs: list[Run], limit: float) -> str:
    if not runs:
        return f"over {limit:g}"
    return f"{best(runs).seconds:.3f}" + ("" if len(runs) == REPEATS else f" (of {len(runs)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=12.0, help="seconds allowed for one run")
    limit = parser.parse_args().limit
    print(f"Wall time, best of {REPEATS} or of as many runs as fit in {limit / 3:g} s.")
    print("The command line includes start-up; the API does not.\n")
    print("| Document | Verdicts | Command line, s | API, s | API, ms a step |")
    print("| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        cache_bytecode(Path(folder) / "bytecode")
        for name, path in workloads(Path(folder)).items():
            cli, api = (repeated(measure, path, limit) for measure in (through_cli, through_api))
            counts = best(api or cli).counts if api or cli else Counter()
            verdicts = ", ".join(f"{count:,} {status}" for status, count in counts.most_common())
            each = f"{1000 * best(api).seconds / counts.total():.1f}" if api and counts else "-"
            row = (name, verdicts or "-", cell(cli, limit), cell(api, limit), each)
            print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
