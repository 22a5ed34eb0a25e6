"""Measures `suggest` on recorded reruns of real models: how many good outputs its checks fail, and what they catch.

    python benchmarks/suggestions.py DATA

DATA is laid out as for calibration.py. Each trial stores five outputs for each case of a suite, and runs
`suggest --apply`. Then every other recorded output of those cases, from the same model, is put to the new checks. For
each row under "broken" in the plan, one case's outputs are damaged, and the checks alone must fail that case.
"""

import argparse
import json
import random
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from calibration import SAMPLES, deal, recordings
from damage import break_one

from snapgold.engine.options import RunOptions
from snapgold.suggest.workflow import apply, suggest
from snapgold.suites.project import open_project
from snapgold.suites.readers.yaml_file import read_yaml
from snapgold.workflows.check import check
from snapgold.workflows.update import update


def project_of(root, suite, outputs, inputs):
    """A project with one suite, whose case ids are the keys of `outputs`."""
    (root / "fixtures").mkdir(parents=True)
    (root / "snapgold.toml").write_text('provider = "replay:outputs.jsonl"\nhistory_runs = 0')
    cases = [{"id": key, "input": inputs.get(key) or key} for key in outputs]
    (root / "fixtures/s.yaml").write_text(json.dumps({**suite, "cases": cases}))
    rows = [{"id": k, **(s if isinstance(s, dict) else {"output": s})} for k, each in outputs.items() for s in each]
    (root / "outputs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return open_project(root)


def suggested_checks(stored, inputs):
    with tempfile.TemporaryDirectory() as name:
        project = project_of(Path(name), {"samples": max(map(len, stored.values()))}, stored, inputs)
        if update(project, RunOptions()).exit_code:
            raise SystemExit("could not store the samples")
        apply(project, suggest(project, ()))
        return read_yaml((project.fixtures / "s.yaml").read_text(encoding="utf-8"), "s.yaml").get("checks", [])


def broken_checks(checks, outputs):
    """For each output, the reasons of the checks that it breaks."""
    if not checks:
        return [[] for _ in outputs]
    with tempfile.TemporaryDirectory() as name:
        cases = {f"output-{number}": [output] for number, output in enumerate(outputs)}
        run = check(project_of(Path(name), {"compare": "none", "checks": checks}, cases, {}), RunOptions())
    return [case.reasons if case.status != "pass" else [] for case in run.cases]


def false_failures(path, variant, options):
    """How many other outputs there were and how many failed, and the reasons."""
    rows = [row for row in map(json.loads, path.read_bytes().splitlines()) if row["variant"] == variant]
    # Ids such as extraction-1 and summary-1 belong to different prompts, and so to different suites.
    suites = defaultdict(list)
    for row in rows:
        if len(row["samples"]) > options.stored:
            suites[next((start for start in options.split if row["id"].startswith(start)), "")].append(row)
    results = []
    for name, cases in suites.items():
        for number in range(options.trials):
            rng = random.Random(f"{options.seed} {variant} {name} {number}")
            chosen = rng.sample(cases, min(options.cases, len(cases)))
            mixed = {row["id"]: rng.sample(row["samples"], len(row["samples"])) for row in chosen}
            stored = {key: samples[: options.stored] for key, samples in mixed.items()}
            checks = suggested_checks(stored, {row["id"]: row.get("prompt") for row in chosen})
            results += broken_checks(checks, [each for samples in mixed.values() for each in samples[options.stored :]])
    return results


def is_caught(pairing, number, options):
    rng = random.Random(f"{options.seed} {pairing} {number}")
    dealt = deal(options.data, pairing, options.cases, rng)
    victim = break_one(dealt, pairing["damage"], rng)
    checks = suggested_checks({key: stored for key, (stored, _) in dealt.items()}, {})
    # A run draws one output of a case, unless that raises a doubt.
    return any(broken_checks(checks, dealt[victim][1][:1]))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trials", type=int, default=10, help="for each model, and each kind of damage")
    parser.add_argument("--cases", type=int, default=15)
    parser.add_argument("--stored", type=int, default=SAMPLES)
    parser.add_argument("--split", nargs="*", default=[], help="starts of ids that make suites of their own")
    parser.add_argument("--no-damage", action="store_true")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()

    every = []
    for path in sorted(options.data.glob("*.jsonl")):
        for variant in recordings(path):
            if results := false_failures(path, variant, options):
                why = Counter(reason.partition(":")[0] for reasons in results for reason in reasons)
                print(
                    f"  {sum(map(bool, results)):4} of {len(results):6,} failed  {variant}  {dict(why) or ''}",
                    flush=True,
                )
                every += results
    print(f"good outputs: {sum(map(bool, every)):,} of {len(every):,} failed, {sum(map(bool, every)) / len(every):.3%}")
    if options.no_damage:
        return
    caught = []
    for pairing in json.loads((options.data / "plan.json").read_text())["broken"]:
        own = [is_caught(pairing, number, options) for number in range(options.trials)]
        print(f"  {sum(own):4} of {len(own)} caught ", *pairing.values(), flush=True)
        caught += own
    print(f"damage: {sum(caught)} of {len(caught)} caught, {sum(caught) / len(caught):.0%}")


if __name__ == "__main__":
    main()
