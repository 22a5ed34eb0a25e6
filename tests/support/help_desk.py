"""A help desk whose model rephrases itself on every call, and takes its facts from sentences of the prompt."""

import random
import re
from collections import Counter

from model_server import Raw, Says

PROMPT = """You answer for a bicycle shop. Be friendly.
Returns take 30 days. Never shout.

Delivery costs 5 euros.
Thank the customer. Use plain words.
"""
CASES = ("returns", "delivery", "hours", "repairs")
_OPENINGS = ("Thanks for asking.", "Good question.", "Happy to help.", "Here is what I know.")
_ANSWERS = {
    "returns": "You can return the bicycle within {days} days.",
    "delivery": "We deliver to your door for {euros} euros.",
    "hours": "The shop opens at {hour} in the morning.",
    "repairs": "Our mechanic Maria can repair that for you.",
}
# Models by name: what each does to an answer.
_MODELS = {
    "wordy": lambda text: f"{text} Kindly enjoy riding, dear cyclist friend!",
    "wrong": lambda text: text.replace("30", "90").replace("Maria", "Jonas"),
}


class Desk:
    def __init__(self, project, server, **settings):
        self.project, self.server = project, server
        # The hour at which the shop opens, for the prompt and the request's body.
        self.hour = lambda prompt, body: 9
        self._asked = Counter()
        prices = "".join(f'"openai:{name}" = {{input = {at}, output = {at}}}\n' for at, name in enumerate(_MODELS, 2))
        project.write(
            "snapgold.toml",
            f'concurrency = 1\nmax_attempts = 1\n[prices]\n"openai:m" = {{input = 1, output = 1}}\n{prices}',
        )
        project.write("prompts/p.md", PROMPT)
        self.configure(**settings)
        server.answer = self.answer
        project.run("update")

    def configure(self, **settings):
        self.project.suite(CASES, **{"provider": "openai:m", "system": "prompts/p.md", "samples": 5, **settings})

    def answer(self, seen):
        case, model, first = seen.prompt, seen.body["model"], seen.body["messages"][0]
        prompt = first["content"] if first["role"] != "user" else ""
        if model == "down":
            return Raw(500)
        with self.server.lock:
            self._asked[case] += 1
            opening = _OPENINGS[(self._asked[case] + random.Random(case).randrange(4)) % len(_OPENINGS)]
        days, euros = (re.search(pattern, prompt) for pattern in (r"Returns take (\d+)", r"costs (\d+)"))
        facts = {
            "days": days[1] if days else 14,
            "euros": euros[1] if euros else 8,
            "hour": self.hour(prompt, seen.body),
        }
        return Says(_MODELS.get(model, str)(f"{opening} {_ANSWERS[case].format(**facts)}"), tokens=(1000, 1000))

    def edit(self, *olds_and_news):
        text = self.project.read("prompts/p.md")
        for old, new in zip(olds_and_news[::2], olds_and_news[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        self.project.write("prompts/p.md", text)

    def calls_of(self, *arguments, **options):
        """The command's report, and the requests that it made."""
        first = len(self.server.requests)
        return self.project.report(*arguments, **options), self.server.requests[first:]
