"""Leaves each family of features out in turn, and counts the broken cases that are then missed.

    python benchmarks/families.py DATA [DATA ...]

Each DATA is a folder for benchmarks/calibration.py, whose `broken` pairings are run. The recordings hold no tables,
citations or the like, so further changes are planted in one case of the first folder's first `unchanged` pairing.
"""

import argparse
import json
import random
from collections import Counter
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from calibration import deal, dealt_and_damaged, recorded_rows

from snapgold.evidence.case import Group, NewOutput, Outputs, changes
from snapgold.evidence.run import RunTest
from snapgold.features.families import FAMILIES
from snapgold.features.parts import Parts
from snapgold.records import Output
from snapgold.scoring.rules import Rules


def appended(was, now):
    return (lambda text, rng: f"{text}\n\n{was}"), (lambda text, rng: f"{text}\n\n{now}")


def as_json(was, now):
    def holding(value):
        return lambda text, rng: json.dumps({"text": text, "value": value(rng) if callable(value) else value})

    return holding(was), holding(now)


def in_any_order(template, subjects, was, now):
    """Each subject has a sentence, and the two trade what is said of them."""

    def saying(things):
        sentences = [template.format(*pair) for pair in zip(subjects, things, strict=True)]
        return lambda text, rng: " ".join([*rng.sample(sentences, 2), text])

    return saying(was), saying(now)


def as_steps(was, now):
    def calling(calls):
        def run(text, rng):
            steps = [[("look_up", {})]] * rng.randrange(3) + [rng.sample(step, len(step)) for step in calls]
            steps = [{"tool_calls": [{"name": name, "arguments": given} for name, given in step]} for step in steps]
            return {"output": text, "steps": steps}

        return run

    return calling(was), calling(now)


def seats(*places):
    return [[("book", {"name": name, "seat": seat}) for name, seat in zip(("Ana", "Ben"), places, strict=True)]]


def scores(least):
    return lambda rng: round(least + rng.random() / 10, 3)


TABLE = "| Plan | Monthly | Yearly |\n|---|---|---|\n| Pro | {} | {} |\n\nThat is all."
FIND, REFUND = [("find", {})], [("refund", {})]
PLANTED = {
    "a negation": appended("Refunds are not paid. You are eligible.", "Refunds are not paid. You are not eligible."),
    "a verdict in one word": appended("The claim was approved today.", "The claim was denied today."),
    "a unit": appended("Take 5 mg of it, and rest.", "Take 5 g of it, and rest."),
    "a dropped item": appended("Pack towels, sunscreen, sandals and maps.", "Pack towels, sandals and maps."),
    "traded verdicts": in_any_order("{} was {}.", ("Ann", "Bob"), ("hired", "fired"), ("fired", "hired")),
    "traded citations": in_any_order("{} [{}].", ("Tea is hot", "Ice is cold"), "12", "21"),
    "a cell that moves": appended(TABLE.format("$1,200", ""), TABLE.format("", "$1,200")),
    "a score that jumps": as_json(scores(0.8), scores(0.1)),
    "traded flags": as_json([True, False], [False, True]),
    "a second refund": as_steps([FIND, REFUND], [FIND, REFUND, REFUND]),
    "a refund before its lookup": as_steps([FIND, REFUND], [REFUND, FIND]),
    "traded seats": as_steps(seats("window", "aisle"), seats("aisle", "window")),
    "an emoji": appended("See you.", "See you. 🎉"),
}


@cache
def read(text, prompt):
    return Parts(Output(text), Rules(), prompt=prompt)


def as_output(sample):
    return Output(sample) if isinstance(sample, str) else Output(sample["output"] or "", steps=sample["steps"])


def case_of(stored, prompt):
    def parts(output, cut_off):
        return Parts(output, Rules(), prompt=prompt) if output.steps else read(output.text, prompt)

    return Outputs(Group("s"), list(map(as_output, stored)), parts)


def is_caught(dealt, rows, victim):
    """Whether the victim is named, and the families that see anything in it."""
    cases = {key: case_of(stored, rows[key].get("prompt") or key) for key, (stored, _) in dealt.items()}
    test, wanted = RunTest(list(cases.values()), 0.01), dict.fromkeys(cases.values(), 1)
    while any(case.can_draw and outputs > len(case.drawn) for case, outputs in wanted.items()):
        for key, case in cases.items():
            case.drawn += [NewOutput(as_output(each)) for each in dealt[key][1][len(case.drawn) : wanted[case]]]
            case.can_draw &= len(case.drawn) >= wanted[case]
        outcomes, _ = test.rule()
        wanted = {case: outcome.outputs_wanted for case, outcome in outcomes.items()}
    case = cases[victim]
    return bool(outcomes[case].moved), {change.family for change in changes(case.stored, case.new)}


@contextmanager
def without(family):
    family.reads, family.masks = (), lambda outputs: {}
    yield
    del family.reads, family.masks


def trials(options):
    """Each with its name, its dealt outputs, its rows and its victim."""
    for number, folder in enumerate(options.folders):
        options.data, plan = folder, json.loads((folder / "plan.json").read_text())
        for pairing in plan["broken"]:
            rows = recorded_rows(folder / pairing["file"])[pairing["before"]]
            for trial in range(options.trials):
                suites, victim = dealt_and_damaged(options, pairing, rows, random.Random(f"{pairing} {trial}"))
                yield f"{pairing['damage']} in {Path(pairing['file']).stem}", suites["s0"], rows, victim
        pairing = plan["unchanged"][0] | {"ids": options.ids}
        for name, edits in PLANTED.items() if number == 0 else ():
            for trial in range(options.trials):
                rng = random.Random(f"{name} {trial}")
                dealt = deal(folder, pairing, options.cases, rng)
                victim = rng.choice(sorted(dealt))
                dealt[victim] = tuple(
                    [edit(text, rng) for text in side] for edit, side in zip(edits, dealt[victim], strict=True)
                )
                yield f"planted: {name}", dealt, recorded_rows(folder / pairing["file"])[pairing["before"]], victim


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DATA")
    parser.add_argument("--trials", type=int, default=20, help="for each kind of change")
    parser.add_argument("--cases", type=int, default=15)
    parser.add_argument("--ids", default="", help="plant only in the cases whose id starts so")
    options = parser.parse_args(namespace=argparse.Namespace(suites=1))

    runs, caught, own = Counter(), Counter(), {family: Counter() for family in FAMILIES}
    for name, *trial in trials(options):
        found, families = is_caught(*trial)
        runs[name], caught[name] = runs[name] + 1, caught[name] + found
        for family in families if found else ():
            with without(family):
                own[family][name] += not is_caught(*trial)[0]
    for name in runs:
        print(f"{caught[name]:4} of {runs[name]} caught  {name}")
    for family, missed in own.items():
        most = ", ".join(f"{name} ({times})" for name, times in (+missed).most_common(3))
        print(f"{missed.total():4} missed without {family.name}: {most}")


if __name__ == "__main__":
    main()
