"""Times snapgold beside pydantic-evals, agentprdiff and syrupy, as whole processes on the same work.

python -m venv ../peers && ../peers/bin/pip install pydantic-evals agentprdiff syrupy
python benchmarks/speed.py --peers ../peers

To see whether a change has slowed snapgold, install an earlier version in ../earlier and add: --earlier ../earlier
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from slow_server import TEXT

from snapgold.reading.negations import NEGATIONS

HERE = Path(__file__).resolve().parent
SNAPGOLD = shutil.which("snapgold", path=Path(sys.executable).parent)
PARTS = ("replay", "scale", "calibrated", "live", "wide", "page", "start")
NO_TELEMETRY = {
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "LOGFIRE_IGNORE_NO_CONFIG": "1",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}
RNG = random.Random(0)
_DRAWN = ("".join(RNG.choices("abcdefghijklmnopqrstuvwxyz", k=RNG.randint(2, 8))) for _ in range(5000))
# A rewording that swapped one of these would rightly be drift.
WORDS = [word for word in _DRAWN if word not in NEGATIONS]
PROVIDERS = ("openai:gpt-6-luna", "openai-responses:gpt-6-luna", "anthropic:claude-haiku-5-5")
PROVIDERS += ("gemini:gemini-3.8-flash", "bedrock:global.anthropic.claude-haiku-5-5")


class Timing(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def run(command, folder, env=(), exit_code=0):
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        # Through GNU time: a direct child would inherit this process's own peak memory.
        wrapped = ["/usr/bin/time", "-f", "%U %S %M", *map(str, command)]
        code = subprocess.call(
            wrapped, cwd=folder, env=os.environ | NO_TELEMETRY | dict(env), stdout=output, stderr=output
        )
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read().decode()
    if code not in ((0, 1, 3) if exit_code is None else (exit_code,)) or "Traceback" in text:
        raise SystemExit(f"{command} exited {code}:\n{text[-2000:]}")
    user, system, kilobytes = map(float, text.split()[-3:])
    return Timing(seconds, user + system, kilobytes / 1024)


def measure(title, commands, folder, repeats, env=(), exit_code=0):
    """Prints each command's medians, and returns its seconds. They take turns, so a busy moment falls on all."""
    print(title, flush=True)
    rounds = [{name: run(line, folder, env, exit_code) for name, line in commands.items()} for _ in range(repeats)]
    seconds = {}
    for name in commands:
        median = Timing(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True)))
        seconds[name] = median.seconds
        print(f"  {name:38}{median.seconds:7.2f} s {median.processor_seconds:7.2f} s of CPU {median.megabytes:5.0f} MB")
    return seconds


def with_earlier(commands, options):
    """Adds each of these snapgold commands again, for the earlier version."""
    if not options.earlier:
        return commands
    program = Path(options.earlier, "bin/snapgold")
    return commands | {
        f"{name} (earlier)": [program if word == SNAPGOLD else word for word in line]
        for name, line in commands.items()
        if name not in ("gemini:", "bedrock:")
    }


def ratio(what, first, second):
    print(f"  {what}: {first / second:.2f} times", flush=True)


def write_rows(path, column, pairs):
    path.write_text("".join(json.dumps({"id": key, column: value}) + "\n" for key, value in pairs))


def reworded(text):
    words = text.split()
    for at in RNG.sample(range(1, len(words) - 1), 4):
        words[at] = RNG.choice(WORDS)
    return " ".join(words)


def make_project(folder, cases, provider="replay:outputs.jsonl", samples=1):
    """Returns the outputs, of 600 characters each."""
    (folder / "fixtures").mkdir(parents=True)
    (folder / "snapgold.toml").touch()
    suite = {"provider": provider, "samples": samples, "checks": [{"contains": "refund"}], "cases": "cases.jsonl"}
    (folder / "fixtures/speed.yaml").write_text(json.dumps(suite))
    outputs = {f"case{n}": " ".join(["refund", *RNG.choices(WORDS, k=130)])[:600] for n in range(cases)}
    write_rows(folder / "cases.jsonl", "input", ((key, f"Where is the money for {key}?") for key in outputs))
    for name in ("outputs.jsonl", "approved.jsonl"):
        write_rows(folder / name, "output", outputs.items())
    return outputs


def record_peers(folder, peers, env=(), concurrency=()):
    """Records each peer's baselines, and returns the commands that check against them."""
    if not peers:
        return {}
    shutil.copytree(HERE / "peers", folder, dirs_exist_ok=True)
    python, agentprdiff = Path(peers, "bin/python"), Path(peers, "bin/agentprdiff")
    commands = {
        "pydantic-evals": [python, "with_pydantic_evals.py"],
        "agentprdiff": [agentprdiff, "check", "with_agentprdiff.py", *concurrency],
    }
    run([agentprdiff, "record", "with_agentprdiff.py", *concurrency], folder, env)
    # syrupy makes one call at a time, so it is left out of the live work.
    if not concurrency:
        commands["syrupy"] = [python, "-m", "pytest", "-q", "with_syrupy.py"]
        run([*commands["syrupy"], "--snapshot-update"], folder)
    return commands


def replay(folder, options):
    outputs = make_project(folder, 10_000)
    run([SNAPGOLD, "update"], folder)
    peers = record_peers(folder, options.peers)
    commands = with_earlier({"snapgold": [SNAPGOLD, "check"]}, options) | peers
    for title, change in (("unchanged", str), ("reworded", reworded)):
        write_rows(folder / "outputs.jsonl", "output", ((key, change(text)) for key, text in outputs.items()))
        seconds = measure(f"10,000 cases, {title}", commands, folder, options.repeats)
        if peers:
            ratio("the fastest peer to snapgold", min(map(seconds.get, peers)), seconds["snapgold"])


def scale(folder, options):
    sizes = {"10,000": 10_000, "100,000": 100_000}
    for name, cases in sizes.items():
        make_project(folder / name, cases)
    for command, repeats in (("update", 1), ("check", options.repeats)):
        commands = {f"{name} cases": ["env", "-C", name, SNAPGOLD, command] for name in sizes}
        measure(f"snapgold {command}", commands, folder, repeats)


def with_facts(prose):
    """A reply of about 600 characters with names, amounts, a date, a negation and a list, in wording that varies."""
    name, place = (RNG.choice(WORDS).title() for _ in range(2))
    amount, day, order = RNG.randint(5, 900), RNG.randint(1, 28), RNG.randint(1000, 9999)
    facts = (
        f"Dear {name}, the refund of ${amount}.50 for order #{order} is approved, and there is no fee. "
        f"It leaves {place} on {day} March and takes three to five days. The parcel of 2 kg is not eligible.\n"
        "- Keep the receipt\n- Check your card\n"
    )
    return lambda: f"{facts}{reworded(prose[:370])}."


def ten_replies(cases, recordings):
    """For each case. Recorded ones are shuffled anew each time that their prompt comes round."""
    if not recordings:
        makers = (with_facts(" ".join(RNG.choices(WORDS, k=80))) for _ in range(cases))
        return [[make() for _ in range(10)] for make in makers]
    rows = [json.loads(line)["samples"] for line in recordings.read_bytes().splitlines()]
    return [[f"{text.strip()} refund" for text in RNG.sample(rows[n % len(rows)], 10)] for n in range(cases)]


def calibrated(folder, options):
    replies = dict(zip(make_project(folder, 10_000, samples=5), ten_replies(10_000, options.prose), strict=True))

    def offer(name, part):
        write_rows(folder / name, "output", ((key, text) for key in replies for text in replies[key][part]))

    offer("outputs.jsonl", slice(5))
    offer("approved.jsonl", slice(1))
    run([SNAPGOLD, "update"], folder)
    # Real replies are far apart, and reporting thousands of failures would slow those that use a tolerance.
    lenient = {"TOLERANCE": "0"}
    peers = record_peers(folder, options.peers, lenient)
    offer("outputs.jsonl", slice(5, 10))
    fixed = [SNAPGOLD, "check", "--tolerance", "0"]
    commands = with_earlier({"snapgold": [SNAPGOLD, "check"]}, options) | {"at a fixed tolerance": fixed} | peers
    seconds = measure("10,000 cases with 5 samples", commands, folder, options.repeats, lenient, exit_code=None)
    ratio("the default to a fixed tolerance", seconds["snapgold"], seconds["at a fixed tolerance"])
    if peers:
        ratio("the fastest peer to snapgold", min(map(seconds.get, peers)), seconds["snapgold"])


@contextmanager
def slow_model(delay):
    """The environment that points every client at a server which answers after `delay` seconds."""
    command = [sys.executable, HERE / "slow_server.py", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            url = f"http://127.0.0.1:{port}"
            env = {"MODEL_PORT": port, "OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
            env |= {"GOOGLE_GEMINI_BASE_URL": url, "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": url, "AWS_REGION": "us-east-1"}
            keys = (
                "OPENAI_API_KEY",
                "ANTHROPIC_API_KEY",
                "GOOGLE_API_KEY",
                "AWS_ACCESS_KEY_ID",
                "AWS_SECRET_ACCESS_KEY",
            )
            # Calls to Bedrock are signed, which is the slower way.
            env |= {"AWS_EC2_METADATA_DISABLED": "true", "AWS_BEARER_TOKEN_BEDROCK": "", "AWS_SESSION_TOKEN": ""}
            yield env | dict.fromkeys(keys, "dummy")
        finally:
            server.kill()


def live_checks(folder, cases, concurrency):
    """Records the goldens, and returns a command for each provider that checks against them."""
    outputs = make_project(folder, cases, PROVIDERS[0])
    write_rows(folder / "approved.jsonl", "output", ((key, TEXT) for key in outputs))
    with slow_model(0) as env:
        run([SNAPGOLD, "update"], folder, env)
    check = [SNAPGOLD, "check", "--concurrency", concurrency, "--provider"]
    return {f"{spec.partition(':')[0]}:": [*check, spec] for spec in PROVIDERS}


def live(folder, options):
    commands = with_earlier(live_checks(folder, 1000, 32), options)
    commands["httpx2 alone"] = [sys.executable, HERE / "bare_client.py", "httpx2"]
    commands["the anthropic SDK alone"] = [sys.executable, HERE / "bare_client.py", "anthropic"]
    with slow_model(0.1) as env:
        peers = record_peers(folder, options.peers, env, ["--concurrency", "32"])
        seconds = measure("1,000 calls of 100 ms, 32 at once", commands | peers, folder, options.repeats, env)
    for provider in ("openai:", "openai-responses:"):
        ratio(f"{provider} to httpx2 alone", seconds[provider], seconds["httpx2 alone"])
    for provider in ("anthropic:", "gemini:", "bedrock:"):
        ratio(f"{provider} to openai:", seconds[provider], seconds["openai:"])
    if peers:
        ratio("the fastest peer to anthropic:", min(map(seconds.get, peers)), seconds["anthropic:"])


def wide(folder, options):
    commands = live_checks(folder, 5000, 256)
    with slow_model(1) as env:
        seconds = measure("5,000 calls of 1 s, 256 at once", commands, folder, options.repeats, env)
    ratio("the slowest to the limit of 19.53 s", max(seconds.values()), 5000 / 256)


def page(folder, options):
    outputs = make_project(folder, 5000)
    run([SNAPGOLD, "update"], folder)
    write_rows(folder / "outputs.jsonl", "output", ((key, reworded(text)) for key, text in outputs.items()))
    run([SNAPGOLD, "check", "--tolerance", "1", "--json", "run.json"], folder, exit_code=1)
    report = [SNAPGOLD, "report", "run.json"]
    commands = {"report --html": [*report, "--html", "page.html"], "report": report}
    seconds = measure("5,000 changed cases", with_earlier(commands, options), folder, options.repeats, exit_code=1)
    print(f"  writing the page adds {seconds['report --html'] - seconds['report']:.2f} s")


def start(folder, options):
    make_project(folder, 10)
    run([SNAPGOLD, "update"], folder)
    commands = {"--version": [SNAPGOLD, "--version"], "check on 10 cases": [SNAPGOLD, "check"]}
    measure("Start-up", with_earlier(commands, options), folder, options.repeats * 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", type=os.path.abspath, help="a virtual environment that has the peers")
    parser.add_argument("--earlier", type=os.path.abspath, help="a virtual environment with another snapgold")
    parser.add_argument("--prose", type=Path, help='JSON Lines of {"samples": [ten replies]}, in place of made-up ones')
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    for part in options.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            globals()[part](Path(folder), options)


if __name__ == "__main__":
    main()
