"""Times `snapgold import` on a large JSON Lines log, and tests that it keeps two rare calls.

    python benchmarks/import_logs.py --megabytes 1024 --format litellm

The log is written to a temporary folder, and deleted afterwards. Its calls come from three prompts: one fixed, one with
a date and a customer's name in it, and an agent. Each call has an order number and a made-up name of its own.
"""

import argparse
import json
import random
import resource
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

import log_rows
from log_rows import Logged, agent_trace

POLICY = " ".join(f"Rule {number}: be accurate about orders, refunds and shipping." for number in range(12))
QUESTIONS = [
    "Hello, this is {name}. Where is my order {number}? It should have arrived by now.",
    "I would like a refund for order {number}, because it does not fit. Regards, {name}",
    "Can you change the address on order {number}? You can reach me at {name}@shop.example.",
    "My card was charged twice for {number}. Please look into it. {name}",
]
RARE = ["The battery caught fire overnight", "¿Puedo pagar con un cheque regalo caducado?"]
ANSWER = "Thank you for getting in touch. I have looked into this, and will write again once I know more. " * 2


def calls() -> Iterator[Logged]:
    rng = random.Random(0)
    for number in range(10**9):
        name = "".join(rng.choices(string.ascii_lowercase, k=7))
        question = rng.choice(QUESTIONS).format(name=name, number=number)
        if number % 10 == 0:
            yield from agent_trace(
                question, '{"status": "shipped"}', ANSWER, str(number), system=f"Use tools. {POLICY}"
            )
        elif number % 10 < 4:
            system = f"You sort tickets. Today is 2026-12-{number % 28 + 1:02}. Customer: {name}.\nName the team."
            yield Logged(question, "billing", system, trace=str(number))
        else:
            yield Logged(question, ANSWER, f"You answer tickets. {POLICY}", trace=str(number))


def write_log(path: Path, size: int, writer) -> None:
    rare = [Logged(text, ANSWER, f"You answer tickets. {POLICY}") for text in RARE]
    written = 0
    with path.open("w", encoding="ascii") as file:
        for call in calls():
            if rare and written > size * (3 - len(rare)) / 3:
                call = rare.pop()
            written += file.write(json.dumps(writer(call)) + "\n")
            if written >= size:
                return


def main() -> None:
    writers = {writer.__name__: writer for writer in log_rows.WRITERS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--megabytes", type=int, default=1024)
    parser.add_argument("--format", choices=writers, default="litellm")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_log(folder / "log.jsonl", options.megabytes << 20, writers[options.format])
        command = [sys.executable, "-m", "snapgold", "import", "log.jsonl", "--sample", "20"]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True)
        seconds = time.perf_counter() - started
        suites = [path.read_text(encoding="utf-8") for path in (folder / "fixtures").glob("*.yaml")]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Linux counts memory in kilobytes, and macOS in bytes.
    megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
    kept = sum(text in "".join(suites) for text in RARE)
    print(f"{done.stdout.splitlines()[0]} from {options.megabytes:,} MB, into {len(suites)} suites")
    print(
        f"{seconds:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {megabytes} MB, {kept} of 2 rare calls kept"
    )


if __name__ == "__main__":
    main()
