"""A scripted model for the applications in tests/applications/apps. It words its replies anew, and takes its time."""

import random
import re
import shutil
import time

from places import REPOSITORY
from vendor_replies import Says

APPS = REPOSITORY / "tests/applications/apps"
GRAPH, DESK = "python:on_langgraph:answer", "python:on_agents:answer"
QUESTIONS = {
    "returns": "What are the rules for returns? It is order 41.",
    "shipping": "What does shipping cost for order 42?",
    "warranty": "How long is the warranty on order 43?",
}
CASES = [{"id": topic, "input": question} for topic, question in QUESTIONS.items()]
QUIET = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "PYTHONDONTWRITEBYTECODE": "1"}
_FIGURE = re.compile(r"\d+ (?:days|dollars|years)")


class PipelineModel:
    """An `answer` for the server. A model called `careless` gets every figure wrong, and so does "Round"."""

    def __init__(self, seed=0, jitter=0.03):
        self.random, self.jitter = random.Random(seed), jitter

    def __call__(self, seen):
        time.sleep(self.random.uniform(0, self.jitter))
        says, model = self._says(seen.body, seen.content.decode()), seen.body["model"]
        if model == "careless" or "Round" in seen.content.decode():
            says.text = _FIGURE.sub(lambda figure: f"100 {figure[0].split()[1]}", says.text)
        says.model = model
        return says

    def _says(self, body, text):
        system = body.get("instructions") or "".join(turn["content"] for turn in body.get("messages", ())[:1])
        topic = next((topic for topic in QUESTIONS if topic in seen_text(body)), "")
        figure = next(iter(_FIGURE.findall(text)), "")
        results = text.count("function_call_output")
        if "abuse" in system:
            return Says("unsafe" if "idiot" in text else "safe")
        if "search query" in system:
            return Says(
                self.one_of("{} policy of the shop", "shop rules on {}", "what holds for {} here").format(topic)
            )
        if "desks" in system and not results:
            return Says(
                calls=[
                    ("ask_policies", {"input": f"Tell me about {topic}."}),
                    ("ask_orders", {"input": seen_text(body)[-60:]}),
                ]
            )
        if "know the" in system and results < 2:
            desk = "policies" if "policies" in system else "orders"
            second = ("read_policy", {"name": topic}) if desk == "policies" else ("find_order", {"number": 41})
            return Says(calls=[second if results else ("log_visit", {"desk": desk})])
        if "know the orders" in system:
            return Says(self.one_of("That order is paid.", "The order has been paid."))
        if "Question:" in text and "exact figures" not in system:
            return Says("The policy gives it a while.")
        if "Question:" in text or "know the policies" in system:
            return Says(self.one_of("The policy says {}.", "According to the policy it is {}.").format(figure))
        opening = self.one_of("Thanks for asking.", "Happy to help.", "Good question.")
        return Says(f"{opening} In your case the limit is {figure or 'unknown'}.")

    def one_of(self, *texts):
        return self.random.choice(texts)


def seen_text(body):
    """The first thing that the user said."""
    return next(turn["content"] for turn in body.get("input") or body["messages"] if turn.get("role") == "user")


def install_pipelines(project, server, provider, cases=CASES, **settings):
    shutil.copytree(APPS, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    project.env |= QUIET
    project.suite(cases, provider=provider, capture=True, **settings)
    server.answer = PipelineModel()
