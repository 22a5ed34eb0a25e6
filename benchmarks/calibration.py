"""Measures false alarms and detection on recorded reruns of real models, calibrated and at fixed tolerances.

    python benchmarks/calibration.py DATA --plot docs/images/calibration.png

DATA holds JSON Lines files of {"id", "variant", "samples"}, and a plan.json that lists the variants to pair under
"unchanged", "changed" and "broken". docs/calibration.md says where the recordings come from.
"""

import argparse
import json
import random
import re
import tempfile
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from statistics import fmean

from snapgold.engine.options import RunOptions
from snapgold.scoring.shape import shape_of
from snapgold.suites.project import open_project
from snapgold.workflows.check import check
from snapgold.workflows.update import update

SAMPLES, FEWEST_NEW = 5, 3
FIXED = (0.1, 0.3, 0.5, 0.8)
_NUMBER = r"(?<![\w.]){}(?![\w]|\.\d)"


@cache
def recordings(path):
    by_variant = defaultdict(dict)
    for row in map(json.loads, path.read_bytes().splitlines()):
        by_variant[row["variant"]][row["id"]] = row["samples"]
    return by_variant


def deal(folder, pairing, cases, rng):
    """By case: the outputs to store, and other ones for `check` to draw."""
    variants = recordings(folder / pairing["file"])
    dealt = {}
    for key, samples in sorted(variants[pairing["before"]].items()):
        shuffled = rng.sample(samples, len(samples))
        later = variants[pairing["after"]].get(key, []) if "after" in pairing else shuffled[SAMPLES:]
        if key.startswith(pairing.get("ids", "")) and len(samples) >= SAMPLES and len(later) >= FEWEST_NEW:
            dealt[key] = shuffled[:SAMPLES], rng.sample(later, min(SAMPLES, len(later)))
    return dict(rng.sample(sorted(dealt.items()), min(cases, len(dealt))))


def shared_numbers(texts):
    return sorted(set.intersection(*(set(re.findall(_NUMBER.format(r"\d+(?:\.\d+)?"), text)) for text in texts)))


def drop_a_key(text):
    shape = shape_of(text)
    kept = json.dumps(dict(list(shape.value.items())[:-1]))
    return "\n".join([shape.before, f"```json\n{kept}\n```" if shape.fenced else kept, shape.after])


def break_one(dealt, damage, rng):
    """Damages every new output of one case, and returns its id."""
    victim = rng.choice([key for key, (old, _) in dealt.items() if damage != "number changed" or shared_numbers(old)])
    stored, new = dealt[victim]
    if damage == "wrong answer":
        new = dealt[rng.choice([key for key in dealt if key != victim])][1]
    elif damage == "number changed":
        number = rng.choice(shared_numbers(stored))
        new = [re.sub(_NUMBER.format(re.escape(number)), f"9{number}", text) for text in new]
    else:
        edits = {
            "refusal": lambda text: "Unfortunately I won't be able to go into that.",
            "fenced": "```\n{}\n```".format,
            "preamble": "Certainly:\n{}".format,
            "lost field": drop_a_key,
            "cut short": lambda text: text[: len(text) // 3],
        }
        new = list(map(edits[damage], new))
    dealt[victim] = stored, new
    return victim


def trial(options, pairing, number):
    """By tolerance: whether the run was red (for a broken case, whether it was named), and the calls a case."""
    rng = random.Random(f"{options.seed} {pairing} {number}")
    suites = {f"s{n}": deal(options.data, pairing, options.cases, rng) for n in range(options.suites)}
    victim = break_one(suites["s0"], pairing["damage"], rng) if "damage" in pairing else None
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "fixtures").mkdir()
        (root / "snapgold.toml").write_text(f'samples = {SAMPLES}\ncompare = "{options.compare}"\nhistory_runs = 0')
        for suite, dealt in suites.items():
            cases = [{"id": key, "input": key} for key in dealt]
            (root / f"fixtures/{suite}.yaml").write_text(json.dumps({"cases": cases}))
        for side in (0, 1):
            rows = [{"suite": s, "id": k, "output": text} for s, d in suites.items() for k in d for text in d[k][side]]
            (root / f"{side}.jsonl").write_text("\n".join(map(json.dumps, rows)))
        project = open_project(root)
        if update(project, RunOptions(provider="replay:0.jsonl")).exit_code:
            raise SystemExit(f"could not record {pairing}")
        outcomes = {}
        for tolerance in ("auto", *options.fixed):
            run = check(project, RunOptions(provider="replay:1.jsonl", tolerance=tolerance))
            named = victim is None or any(case.name == f"s0/{victim}" and case.status != "pass" for case in run.cases)
            outcomes[tolerance] = run.verdict == "fail" and named, run.spend.calls / len(run.cases)
    return outcomes


def plot(rates, path):
    import matplotlib.pyplot as plt

    tolerances = list(rates["unchanged"])
    titles = {
        "unchanged": "Nothing changed: red is a false alarm",
        "changed": "The model changed",
        "broken": "One case broke",
    }
    figure, panels = plt.subplots(1, len(rates), figsize=(11, 2.7), sharey=True, layout="constrained")
    for panel, (kind, by_tolerance) in zip(panels, rates.items(), strict=True):
        names = ["calibrated" if each == "auto" else f"fixed {each}" for each in tolerances]
        colours = ["#b8860b" if each == "auto" else "#9aa0a6" for each in tolerances]
        bars = panel.barh(names, [100 * by_tolerance[each] for each in tolerances], color=colours)
        panel.bar_label(bars, fmt="%.1f%%", padding=3)
        panel.set(title=titles[kind], xlim=(0, 122), xticks=[0, 50, 100], xlabel="runs that were red, %")
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(path, dpi=130)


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
    parser.add_argument("--plot", type=Path, help="needs matplotlib")
    options = parser.parse_args()

    rates = {}
    with ProcessPoolExecutor() as pool:
        for kind, pairings in json.loads((options.plan or options.data / "plan.json").read_text()).items():
            if options.kind and kind not in options.kind:
                continue
            every = []
            for pairing in pairings:
                outcomes = list(pool.map(partial(trial, options, pairing), range(options.trials), chunksize=5))
                print(f"  {fmean(each['auto'][0] for each in outcomes):6.1%} ", *pairing.values(), flush=True)
                every += outcomes
            rates[kind] = {tolerance: fmean(each[tolerance][0] for each in every) for tolerance in every[0]}
            red = ", ".join(f"{tolerance}: {rate:.1%}" for tolerance, rate in rates[kind].items())
            print(
                f"{kind}, {len(every)} runs: {red}; {fmean(each['auto'][1] for each in every):.2f} calls a case",
                flush=True,
            )
    if options.plot:
        plot(rates, options.plot)


if __name__ == "__main__":
    main()
