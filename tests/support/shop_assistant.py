"""A suite whose shared system prompt holds the facts, and a model that rephrases them on every call."""

import random
import re
from collections import Counter

_OPENINGS = ("Thanks for asking.", "Good question.", "Happy to help.", "Here is what I know.")
_SENTENCES = (
    "The price of {item} is {price} euros, and we have it in stock.",
    "We have {item} in stock, and the price is {price} euros.",
    "You can buy {item} from our stock at a price of {price} euros.",
)


class Shop:
    def __init__(self, project, server, cases=6, **settings):
        self.project, self.server = project, server
        self.items = [f"item{chr(97 + at // 26)}{chr(97 + at % 26)}" for at in range(cases)]
        prices = "".join(f"{item} costs {100 + at}.\n" for at, item in enumerate(self.items))
        project.write("prompts/p.md", f"You work in a shop.\n\n{prices}\nBe brief.\n")
        project.suite(self.items, **{"provider": "openai:m", "system": "prompts/p.md", "samples": 5, **settings})
        project.write("snapgold.toml", "concurrency = 1")
        self._asked = Counter()
        server.answer = self._answer

    def _answer(self, seen):
        item, system = seen.prompt, seen.body["messages"][0]["content"]
        with self.server.lock:
            self._asked[item] += 1
            choose = random.Random(f"{item} {self._asked[item]}").choice
        price = re.search(rf"{item} costs (\d+)", system)[1]
        return f"{choose(_OPENINGS)} {choose(_SENTENCES).format(item=item, price=price)}"

    @property
    def calls(self):
        return self._asked.total()

    def edit(self, old, new):
        text = self.project.read("prompts/p.md")
        assert old in text
        self.project.write("prompts/p.md", text.replace(old, new))
