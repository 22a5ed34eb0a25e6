"""Measures `blame` and `coverage` on scripted noisy models with planted causes, and `matrix` on recorded reruns.

    python benchmarks/questions.py blame coverage
    python benchmarks/questions.py matrix --data DATA

DATA is as for benchmarks/calibration.py. docs/questions.md describes the trials.
"""

import argparse
import json
import random
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean

from calibration import SAMPLES, recordings
from planted import EFFECTS, Cause, Model, rules

from snapgold.engine.options import RunOptions
from snapgold.questions.blame.workflow import BlameInquiry
from snapgold.questions.coverage.workflow import CoverageInquiry
from snapgold.questions.matrix.workflow import MatrixInquiry
from snapgold.suites.project import open_project
from snapgold.workflows.check import check
from snapgold.workflows.update import update

CASES = [f"case-{number}" for number in range(15)]
EDITS, SENTENCES, MATTERING = 16, 40, 4
# One call at a time, so that a seed always gives the same trial.
IN_TURN = RunOptions(concurrency=1)
_PROVIDER = """import planted


def answer(call):
    return planted.current.answer(call["id"], call["system"])
"""


@contextmanager
def approved(suite, files):
    """A project whose goldens are recorded."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        settings = {"snapgold.toml": f"samples = {SAMPLES}\nhistory_runs = 0", "fixtures/s.yaml": json.dumps(suite)}
        for path, text in (settings | files).items():
            (root / path).parent.mkdir(exist_ok=True)
            (root / path).write_text(text)
        project = open_project(root)
        if update(project, IN_TURN).exit_code:
            raise SystemExit("the goldens could not be recorded")
        yield project


def scripted(options, number, sentences):
    """The model of one trial, and the project that asks it."""
    import planted

    planted.current = Model(list(EFFECTS)[number % 2], f"{options.seed} {number}", options.slips, options.ignores)
    cases = [{"id": case, "input": case} for case in CASES]
    suite = {"provider": "python:scripted:answer", "system": "prompts/p.md", "cases": cases}
    return planted.current, approved(suite, {"prompts/p.md": "\n".join(sentences), "scripted.py": _PROVIDER})


def edited(rng):
    """The sentences before and after, and the edits between them as (before, after). No two edits are neighbours."""
    texts = rules(2 * EDITS, rng)
    before, after, edits = [], [], []
    for kept, text in zip(texts[::2], texts[1::2], strict=True):
        edit = rng.choice([(text, f"{text[:-1]}, and be brief."), ("", text), (text, "")])
        before, after, edits = [*before, kept, edit[0]], [*after, kept, edit[1]], [*edits, edit]
    return list(filter(None, before)), list(filter(None, after)), edits


def blame_trial(options, number):
    rng = random.Random(f"blame {options.seed} {number}")
    before, after, edits = edited(rng)
    guilty = rng.sample(edits, options.together)
    victims = frozenset(rng.sample(CASES, rng.choice([1, 2, 3, 5, 15])) if guilty else ())

    def all_applied(prompt):
        return all(new in prompt if new else old not in prompt for old, new in guilty)

    model, recording = scripted(options, number, before)
    model.causes = [Cause(all_applied, rng.choice(EFFECTS[model.kind]), victims)]
    with recording as project:
        (project.root / "prompts/p.md").write_text("\n".join(after))
        model.calls = 0
        if not options.no_check:
            check(project, IN_TURN)
            model.calls = 0
        answer = BlameInquiry(project, IN_TURN).answer()
    named = {
        case.today.id: [{(edit.before, edit.after) for _, edit in culprit.edits} for culprit in case.culprits]
        for case in answer.changed
        if case.culprits
    }
    # A case whose stored samples already hold the new behaviour, through a slip, passes `check` and is not searched.
    red = victims & {case.today.id for case in answer.changed}
    exact = bool(red) == bool(victims) and named == {case: [set(guilty)] for case in red}
    return {
        "trials with exactly the cause for every case that changed": exact,
        "trials in which `check` saw all the planted cases change": red == victims,
        "trials that name an innocent edit": any(cause - set(guilty) for each in named.values() for cause in each),
        "calls a changed case": model.calls / max(1, len(red)),
    }


def coverage_trial(options, number):
    rng = random.Random(f"coverage {options.seed} {number}")
    sentences = rules(SENTENCES, rng)
    model, recording = scripted(options, number, sentences)
    audiences = {
        sentence: frozenset(rng.sample(CASES, options.audience or rng.choice([1, 2, 3, 5, 15])))
        for sentence in rng.sample(sentences, MATTERING)
    }
    for (sentence, cases), effect in zip(audiences.items(), rng.sample(EFFECTS[model.kind], MATTERING), strict=True):
        model.causes.append(Cause(lambda prompt, sentence=sentence: sentence not in prompt, effect, cases))
    with recording as project:
        model.calls = 0
        answer = CoverageInquiry(project, IN_TURN).answer()
    noticed = {each.text: {name[2:] for name in each.noticed_by} for each in answer.sentences if each.noticed_by}
    return {
        "inert sentences marked as noticed": len(noticed.keys() - audiences) / (SENTENCES - MATTERING),
        "trials with any of those": bool(noticed.keys() - audiences),
        "sentences that matter, found": len(noticed.keys() & audiences) / MATTERING,
        "with exactly their cases": fmean(noticed.get(sentence) == cases for sentence, cases in audiences.items()),
        f"calls, against {SENTENCES * len(CASES)} for one deletion at a time": float(model.calls),
    }


def stored_models(folder):
    """Each recorded model that has enough samples to store some and offer others, and that has rivals."""
    for path in sorted(folder.glob("*.jsonl")):
        variants = recordings(path)
        for name, cases in variants.items():
            rich = {key for key, samples in cases.items() if len(samples) >= 2 * SAMPLES}
            if len(rich) >= len(CASES) and len(variants) > 1:
                yield path, name, sorted(rich)


def matrix_trial(options, number):
    rng = random.Random(f"matrix {options.seed} {number}")
    choices = list(stored_models(options.data))
    path, stored, keys = choices[number % len(choices)]
    variants = recordings(path)
    # A variant is named MODEL@SETTING or MODEL/LIBRARY/MONTH. The same model under another setting is no rival.
    model = stored.replace("/", "@").partition("@")[0]
    others = [name for name in variants if options.settings_too or model.split("_")[-2:][0] not in name]
    others = [name for name in others if name != stored and len(variants[name].keys() & keys) >= len(CASES)]
    rivals = rng.sample(others, min(3, len(others)))
    keys = rng.sample([key for key in keys if all(key in variants[name] for name in rivals)], len(CASES))
    dealt = {
        name: {key: rng.sample(variants[name][key], len(variants[name][key])) for key in keys}
        for name in (stored, *rivals)
    }

    def rows(name, part):
        return "\n".join(json.dumps({"id": key, "output": text}) for key in keys for text in dealt[name][key][part])

    files = {f"{at}.jsonl": rows(name, slice(SAMPLES if name == stored else 0, None)) for at, name in enumerate(dealt)}
    flags = [("--provider", f"replay:{file}") for file in rng.sample(sorted(files), len(files))]
    suite = {"provider": "replay:old.jsonl", "cases": [{"id": key, "input": key} for key in keys]}
    with approved(suite, files | {"old.jsonl": rows(stored, slice(SAMPLES))}) as project:
        answer = MatrixInquiry(project, IN_TURN, flags).answer()
    first = answer.candidates[0].provider == "replay:0.jsonl"
    return {"trials that rank the stored model first": first, f"  with {stored} stored": first}


TRIALS = {"blame": blame_trial, "coverage": coverage_trial, "matrix": matrix_trial}


def arguments():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("questions", nargs="+", choices=TRIALS)
    parser.add_argument("--data", type=Path, help="the recordings, for matrix")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--slips", type=float, default=0.03, help="the share of outputs with a wrong fact")
    parser.add_argument("--ignores", type=float, default=0.0, help="the share of outputs that ignore a cause")
    parser.add_argument("--together", type=int, default=1, help="blame: how many edits the cause takes, or 0 for none")
    parser.add_argument("--no-check", action="store_true", help="blame: with no `check` before it")
    parser.add_argument("--audience", type=int, help="coverage: how many cases depend on each sentence that matters")
    parser.add_argument(
        "--settings-too", action="store_true", help="matrix: other settings of the model are rivals too"
    )
    return parser


def main():
    parser = arguments()
    options = parser.parse_args()
    if "matrix" in options.questions and not options.data:
        parser.error("matrix needs --data")
    with ProcessPoolExecutor(options.processes) as pool:
        for question in options.questions:
            outcomes = list(pool.map(partial(TRIALS[question], options), range(options.trials)))
            print(f"{question}, {options.trials} trials")
            for name in dict.fromkeys(name for outcome in outcomes for name in outcome):
                values = [outcome[name] for outcome in outcomes if name in outcome]
                told = f"{fmean(values):.1f}, at most {max(values):.0f}" if "calls" in name else f"{fmean(values):.2%}"
                print(f"  {name}: {told}", flush=True)


if __name__ == "__main__":
    main()
