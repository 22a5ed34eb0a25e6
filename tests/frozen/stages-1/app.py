import os
from pathlib import Path

import httpx2


def ask(system, user):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return httpx2.post(url, json={"model": "m", "messages": messages}).json()["choices"][0]["message"]["content"]


def answer(request):
    query = ask("Rewrite the question as a search query.", request["prompt"])
    ask("Screen the message.", request["prompt"])
    context = Path("policy.txt").read_text()
    return ask("Answer from the policy.", f"Context:\n{context}\n\nQuestion: {query}")
