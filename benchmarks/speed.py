"""Times snapgold beside pydantic-evals, agentprdiff and syrupy, as whole processes on the same work.

python -m venv ../peers && ../peers/bin/pip install pydantic-evals agentprdiff syrupy
python benchmarks/speed.py --peers ../peers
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
from pathlib import Path

from slow_server import DELAY_SECONDS, TEXT

HERE = Path(__file__).resolve().parent
SNAPGOLD = shutil.which("snapgold", path=Path(sys.executable).parent)
PARTS = ("replay", "scale", "calibrated", "live", "start")
NO_TELEMETRY = {
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "LOGFIRE_IGNORE_NO_CONFIG": "1",
    "OTEL_SDK_DISABLED": "true",
    "DO_NOT_TRACK": "1",
}
RNG = random.Random(0)
WORDS = ["".join(RNG.choices("abcdefghijklmnopqrstuvwxyz", k=RNG.randint(2, 8))) for _ in range(5000)]


def run(command, folder, env=()):
    """Seconds and peak megabytes of one process, which must succeed."""
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        # Through GNU time: a direct child would inherit this process's own peak memory.
        wrapped = ["/usr/bin/time", "-f", "%M", *map(str, command)]
        code = subprocess.call(
            wrapped, cwd=folder, env=os.environ | NO_TELEMETRY | dict(env), stdout=output, stderr=output
        )
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read().decode()
    if code:
        raise SystemExit(f"{command} exited {code}:\n{text[-2000:]}")
    return seconds, int(text.split()[-1]) / 1024


def measure(title, commands, folder, repeats, env=()):
    """The tools take turns, so that a busy moment does not fall on one of them."""
    rounds = [{name: run(command, folder, env) for name, command in commands.items()} for _ in range(repeats)]
    for name in commands:
        seconds, megabytes = (statistics.median(each[name][at] for each in rounds) for at in (0, 1))
        print(f"{title:44}{name:22}{seconds:8.3f} s {megabytes:6.0f} MB", flush=True)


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
    commands = {"snapgold": [SNAPGOLD, "check"], **record_peers(folder, options.peers)}
    measure("10,000 cases, unchanged", commands, folder, options.repeats)
    write_rows(folder / "outputs.jsonl", "output", ((key, reworded(text)) for key, text in outputs.items()))
    measure("10,000 cases, reworded", commands, folder, options.repeats)


def scale(folder, options):
    sizes = {"10,000": 10_000, "100,000": 100_000}
    for name, cases in sizes.items():
        make_project(folder / name, cases)
    for command, repeats in (("update", 1), ("check", options.repeats)):
        commands = {f"{name} cases": ["env", "-C", name, SNAPGOLD, command] for name in sizes}
        measure(f"snapgold {command}", commands, folder, repeats)


def calibrated(folder, options):
    outputs = make_project(folder, 1000, samples=5)
    for command in ("update", "check"):
        write_rows(
            folder / "outputs.jsonl", "output", ((k, reworded(text)) for k, text in outputs.items() for _ in range(5))
        )
        run([SNAPGOLD, command], folder)
    commands = {"snapgold auto": [SNAPGOLD, "check"], "snapgold fixed": [SNAPGOLD, "check", "--tolerance", "0.5"]}
    measure("1,000 cases with 5 samples", commands, folder, options.repeats)


def live(folder, options):
    with subprocess.Popen([sys.executable, HERE / "slow_server.py"], stdout=subprocess.PIPE, text=True) as server:
        try:
            port = server.stdout.readline().strip()
            url = f"http://127.0.0.1:{port}"
            env = {"MODEL_PORT": port, "OPENAI_BASE_URL": f"{url}/v1", "ANTHROPIC_BASE_URL": url}
            env |= {"OPENAI_API_KEY": "dummy", "ANTHROPIC_API_KEY": "dummy"}
            outputs = make_project(folder, 1000, "openai:gpt-4o-mini")
            write_rows(folder / "approved.jsonl", "output", ((key, TEXT) for key in outputs))
            at_once = ["--concurrency", "32"]
            run([SNAPGOLD, "update", *at_once], folder, env)
            commands = {
                "snapgold openai:": [SNAPGOLD, "check", *at_once],
                "snapgold anthropic:": [SNAPGOLD, "check", *at_once, "--provider", "anthropic:claude-haiku-5-5"],
                "httpx2 alone": [sys.executable, HERE / "bare_client.py", "httpx2"],
                "anthropic SDK alone": [sys.executable, HERE / "bare_client.py", "anthropic"],
                **record_peers(folder, options.peers, env, at_once),
            }
            measure(
                f"1,000 calls, 32 at once (limit {1000 * DELAY_SECONDS / 32:.2f} s)",
                commands,
                folder,
                options.repeats,
                env,
            )
        finally:
            server.kill()


def start(folder, options):
    for name in ("agent", "prompts", "fixtures", "goldens", "recordings"):
        shutil.copytree(HERE.parent / name, folder / name)
    shutil.copy(HERE.parent / "snapgold.toml", folder)
    commands = {"--version": [SNAPGOLD, "--version"], "check on the example": [SNAPGOLD, "check"]}
    measure("start-up", commands, folder, options.repeats * 5)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--peers", type=os.path.abspath, help="a virtual environment that has the peers")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--repeats", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    for part in options.only or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            globals()[part](Path(folder), options)


if __name__ == "__main__":
    main()
