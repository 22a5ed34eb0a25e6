"""A help desk in three stages. It is an ordinary application, and knows nothing of snapgold."""

from pathlib import Path

from stand_in import client

POLICIES = Path(__file__).with_name("policies")


def ask(system, text):
    body = {"model": "careful", "max_tokens": 200, "system": system, "messages": [{"role": "user", "content": text}]}
    return client.post("/v1/messages", json=body).json()["content"][0]["text"]


def answer(request):
    question = request["prompt"]
    query = ask("Rewrite the question as a search query.", question)
    context = "\n".join(path.read_text().strip() for path in sorted(POLICIES.iterdir()) if path.stem in query)
    draft = ask(
        "Answer from the policy. Give exact figures.",
        f"Policy:\n{context}\n\nQuestion: {question}",
    )
    verdict = ask("Check the draft for promises of money.", draft)
    return draft if verdict == "fine" else "A colleague will write to you."
