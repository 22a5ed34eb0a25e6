"""Measures false alarms and detection on recorded reruns of real models, calibrated and at fixed tolerances.

    python benchmarks/calibration.py DATA

DATA holds JSON Lines files of {"id", "variant", "prompt", "samples"}, and a plan.json that lists the variants to pair
under "unchanged", "changed" and "broken". A sample is a text, or an agent's {"output", "steps"}. A pairing may name a
`damage` of benchmarks/damage.py, the `share` of all outputs that get it, and how many samples are `stored` and
`offered`. docs/calibration.md says where the recordings come from.
"""

import argparse
import json
import random
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from damage import break_one, damage_a_share

from snapgold.engine.options import RunOptions
from snapgold.suites.project import open_project
from snapgold.workflows.check import check
from snapgold.workflows.update import update

SAMPLES, FEWEST_NEW = 5, 3
FIXED = (0.8,)


@cache
def recorded_rows(path):
    by_variant = defaultdict(dict)
    for row in map(json.loads, path.read_bytes().splitlines()):
        by_variant[row["variant"]][row["id"]] = row
    return by_variant


@cache
def recordings(path):
    return {name: {key: row["samples"] for key, row in rows.items()} for name, rows in recorded_rows(path).items()}


def deal(folder, pairing, cases, rng):
    """By case: the outputs to store, and other ones for `check` to draw."""
    variants, stored = recordings(folder / pairing["file"]), pairing.get("stored", SAMPLES)
    dealt = {}
    for key, samples in sorted(variants[pairing["before"]].items()):
        shuffled = rng.sample(samples, len(samples))
        later = variants[pairing["after"]].get(key, []) if "after" in pairing else shuffled[stored:]
        is_enough = len(samples) >= stored and len(later) >= min(FEWEST_NEW, stored - 1)
        if key.startswith(pairing.get("ids", "")) and is_enough:
            dealt[key] = shuffled[:stored], rng.sample(later, min(pairing.get("offered", SAMPLES), len(later)))
    return dict(rng.sample(sorted(dealt.items()), min(cases, len(dealt))))


def dealt_and_damaged(options, pairing, rows, rng):
    """The suites, and the id of the one case of the first that was broken, if any."""
    for _ in range(100):
        suites = {f"s{n}": deal(options.data, pairing, options.cases, rng) for n in range(options.suites)}
        if "share" in pairing:
            damage_a_share(suites["s0"], pairing["damage"], pairing["share"], rng)
        if "share" in pairing or "damage" not in pairing:
            return suites, None
        if victim := break_one(suites["s0"], pairing["damage"], rng, rows):
            return suites, victim
    raise SystemExit(f"no case can take the damage of {pairing}")


def replay_row(suite, key, sample):
    return json.dumps({"suite": suite, "id": key} | (sample if isinstance(sample, dict) else {"output": sample}))


def trial(options, pairing, number):
    """By tolerance: whether the run was red (for a broken case, whether it was named), and the calls a case."""
    rng = random.Random(f"{options.seed} {pairing} {number}")
    rows = recorded_rows(options.data / pairing["file"])[pairing["before"]]
    suites, victim = dealt_and_damaged(options, pairing, rows, rng)
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "fixtures").mkdir()
        (root / "snapgold.toml").write_text(f'compare = "{options.compare}"\nhistory_runs = 0')
        for suite, dealt in suites.items():
            cases = [{"id": key, "input": rows[key].get("prompt") or key} for key in dealt]
            settings = {"samples": pairing.get("stored", SAMPLES), "cases": cases}
            (root / f"fixtures/{suite}.yaml").write_text(json.dumps(settings))
        for side in (0, 1):
            lines = (
                replay_row(s, key, each) for s, dealt in suites.items() for key in dealt for each in dealt[key][side]
            )
            (root / f"{side}.jsonl").write_text("\n".join(lines))
        project = open_project(root)
        if update(project, RunOptions(provider="replay:0.jsonl")).exit_code:
            raise SystemExit(f"could not record {pairing}")
        outcomes = {}
        for tolerance in ("auto", *options.fixed):
            run = check(project, RunOptions(provider="replay:1.jsonl", tolerance=tolerance))
            named = victim is None or any(case.name == f"s0/{victim}" and case.status != "pass" for case in run.cases)
            outcomes[tolerance] = run.verdict == "fail" and named, run.spend.calls / len(run.cases)
    return outcomes


def red_runs(outcomes):
    return ", ".join(f"{tolerance}: {fmean(each[tolerance][0] for each in outcomes):6.1%}" for tolerance in outcomes[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--plan", type=Path, help="another plan than DATA/plan.json")
    parser.add_argument("--kind", action="append", help="only this part of the plan")
    parser.add_argument("--trials", type=int, default=100, help="for each pairing")
    parser.add_argument("--cases", type=int, default=15)
    parser.add_argument("--suites", type=int, default=1)
    parser.add_argument("--compare", default="auto")
    parser.add_argument("--fixed", type=float, nargs="*", default=FIXED, help="the tolerances to set beside it")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()

    with ProcessPoolExecutor() as pool:
        for kind, pairings in json.loads((options.plan or options.data / "plan.json").read_text()).items():
            if options.kind and kind not in options.kind:
                continue
            every = []
            for pairing in pairings:
                outcomes = list(pool.map(partial(trial, options, pairing), range(options.trials), chunksize=5))
                print(f"  {red_runs(outcomes)} ", *pairing.values(), flush=True)
                every += outcomes
            calls = fmean(each["auto"][1] for each in every)
            print(f"{kind}, {len(every)} runs: {red_runs(every)}; {calls:.2f} calls a case", flush=True)


if __name__ == "__main__":
    main()
