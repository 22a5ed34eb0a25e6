import os

import httpx2


def ask(system, user):
    messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
    url = os.environ["OPENAI_BASE_URL"] + "/chat/completions"
    return httpx2.post(url, json={"model": "m", "messages": messages}).json()["choices"][0]["message"]["content"]


def answer(request):
    question = request["prompt"]
    if request["id"] == "two":
        question = ask("Rewrite the question as a search query.", question)
    return ask("Answer from the policy.", f"Context:\nReturns take 30 days.\n\nQuestion: {question}")
