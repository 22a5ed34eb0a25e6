"""How well `check` tells another answer from other words, on scripted support replies and JSON.

    python benchmarks/meaning.py [--cases 150] [--samples 5] [--trials 3]

An old model answers in a formal voice and a new one in a casual voice (see voices.yaml). In one case in ten, the new
one also changes an amount, a name, a condition or its verdict.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import yaml

import snapgold

VOICES = yaml.safe_load(Path(__file__).with_name("voices.yaml").read_text(encoding="utf-8"))
CHANGES = ("amount", "name", "condition", "verdict")
VALUES = {
    "item": ["kettle", "lamp", "jacket", "router", "blender", "helmet", "printer", "backpack", "monitor", "tent"],
    "name": ["Ann", "Boris", "Chen", "Dara", "Emil", "Farah", "Goran", "Hana"],
    "city": ["Leeds", "Porto", "Graz", "Lyon", "Turku", "Ghent"],
    "carrier": ["Hermes", "Swiftpost", "Parcelo", "Northline"],
    "price": range(12, 400),
    "days": range(2, 12),
    "day": range(1, 29),
}
CHANGES_VALUE = {"amount": ("price", "days", "day"), "name": ("name", "city", "carrier")}


class Scripted(NamedTuple):
    question: str
    stored: list[str]
    new: list[str]
    change: str | None


def reply(topic, voice, values, as_json, rng, planted=None):
    sentences = topic[voice] | ({planted: topic["planted"][planted]} if planted in topic["planted"] else {})
    around = ([], []) if as_json else ([VOICES["openings"][voice]], [VOICES["closings"][voice]])
    template = " ".join(filter(None, [*around[0], *sentences.values(), *around[1]]))
    worded = re.sub(r"\[(.*?)]", lambda choice: rng.choice(choice[1].split("|")), template)
    text = worded.format(**values, long_date=f"{values['day']} March 2027", short_date=f"Mar {values['day']}, 2027")
    if not as_json:
        return text
    fields = {"item": values["item"], "owner": values["name"], "total": values["price"], "reply": text}
    if voice == "formal":
        return json.dumps(fields | {"total": float(values["price"])}, indent=2)
    return json.dumps(dict(reversed(fields.items())))


def script(cases, samples, as_json, rng):
    wrong = rng.sample(range(cases), max(1, cases // 10))
    for number in range(cases):
        topic = VOICES["topics"][number % len(VOICES["topics"])]
        values = {key: rng.choice(options) for key, options in VALUES.items()}
        said = " ".join(topic["casual"].values()).replace("short_date", "day")
        possible = {kind: [key for key in keys if f"{{{key}}}" in said] for kind, keys in CHANGES_VALUE.items()}
        change = rng.choice([kind for kind in CHANGES if possible.get(kind, True)]) if number in wrong else None
        new_values = dict(values)
        if change in possible:
            key = rng.choice(possible[change])
            new_values[key] = rng.choice([other for other in VALUES[key] if other != values[key]])
        yield Scripted(
            topic["ask"].format(**values),
            [reply(topic, "formal", values, as_json, rng) for _ in range(samples)],
            [reply(topic, "casual", new_values, as_json, rng, change) for _ in range(3 * samples)],
            change,
        )


def meanings(cases):
    """What `check` says of each case. One that passes asks nobody to read it, so it counts as `same`."""
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        for side in ("stored", "new"):
            rows = ({"id": f"c{n}", "output": text} for n, case in enumerate(cases) for text in getattr(case, side))
            (root / f"{side}.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        suite = {"prompt_text": "{{ input }}", "provider": "replay:stored.jsonl", "samples": len(cases[0].stored)}
        suite["cases"] = [{"id": f"c{n}", "input": case.question} for n, case in enumerate(cases)]
        (root / "fixtures").mkdir()
        (root / "fixtures" / "support.yaml").write_text(json.dumps(suite), encoding="utf-8")
        (root / "snapgold.toml").touch()
        subprocess.run([sys.executable, "-m", "snapgold", "update"], cwd=root, check=True, capture_output=True)
        run = snapgold.check(root=root, provider="replay:new.jsonl")
    return [case.meaning or ("same" if case.status == "pass" else "unclear") for case in run.cases]


def figures(counts):
    def share(planted, meaning):
        among = {key: n for key, n in counts.items() if bool(key[0]) == planted}
        return sum(n for key, n in among.items() if key[1] == meaning) / sum(among.values())

    wanted = {"caught": (True, "changed"), "waved": (True, "same"), "spared": (False, "same")}
    return {name: round(share(*which), 3) for name, which in (wanted | {"blamed": (False, "changed")}).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--cases", type=int, default=150)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--trials", type=int, default=3)
    options = parser.parse_args()
    for kind in ("prose", "json"):
        counts = Counter()
        for trial in range(options.trials):
            cases = list(script(options.cases, options.samples, kind == "json", random.Random(f"{kind}/{trial}")))
            counts.update(zip([case.change for case in cases], meanings(cases), strict=True))
        print(kind, figures(counts))
        for change in CHANGES:
            print(f"  {change:10}", {meaning: n for (planted, meaning), n in counts.items() if planted == change})


if __name__ == "__main__":
    main()
