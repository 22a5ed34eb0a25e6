"""A scripted model for the agents in tests/capture/apps, in each API that they call."""

import re
import shutil

from places import REPOSITORY
from vendor_replies import Says

APPS = REPOSITORY / "tests/capture/apps"
USUAL = ("find_order", "refund")
DOUBLED = ("find_order", "refund", "refund")
REORDERED = ("refund", "find_order")
_RESULT = re.compile(rb"order \d+ is paid|refunded \d+")


def answer_for(number):
    return f"Your refund for order {number} is on its way."


def calling(*tools):
    """An `answer` for the server. It calls one tool a turn on the order that the customer names, and then answers."""

    def answer(seen):
        number = int(re.search(rb"refund order (\d+)", seen.content)[1])
        turn = len(_RESULT.findall(seen.content))
        return Says(calls=[(tools[turn], {"number": number})]) if turn < len(tools) else Says(answer_for(number))

    return answer


def install_apps(project, server):
    """Copies the agents into the project, and points every library at the server, with its telemetry off."""
    shutil.copytree(
        APPS, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("node_modules", "__pycache__")
    )
    project.env |= {
        "GEMINI_API_BASE": f"{server.url}/v1beta",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
        "LITELLM_LOCAL_BLOG_POSTS": "True",
        "LITELLM_MODE": "PRODUCTION",
        "OPENAI_AGENTS_DISABLE_TRACING": "1",
        "OTEL_SDK_DISABLED": "true",
        # Python would not notice an edit that keeps a file's size and comes within the same second.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    server.answer = calling(*USUAL)


def captured(project, provider, cases=None, **settings):
    """Writes a suite for `provider`. The default is one case, about order 41."""
    project.suite(cases or orders(41), provider=provider, **{"capture": True, **settings})


def steps_of(case):
    """The calls of the output that a report shows for `case`, each as its name, its arguments and its result."""
    steps = case["replies"][case.get("shown", 0)]["output"].get("steps", ())
    return [
        (call["name"], call["arguments"], call.get("result")) for step in steps for call in step.get("tool_calls", ())
    ]


def stored_bytes(project):
    """All that snapgold has written into the project."""
    files = [path for folder in ("goldens", ".snapgold") for path in (project.root / folder).rglob("*")]
    return b"\n".join(path.read_bytes() for path in files if path.is_file())


def orders(*numbers):
    return [{"id": f"order-{number}", "input": f"Please refund order {number}."} for number in numbers]


def edit(project, name, old, new):
    assert old in project.read(name)
    project.write(name, project.read(name).replace(old, new))
