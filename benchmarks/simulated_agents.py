"""Writes runs of a made-up support agent, and a plan that scores calibration on them.

Recorded agents come with few runs a task. This one has any number, with the kinds of noise that real ones show:
optional and repeated lookups, parallel calls, retries, prose and random ids in arguments, and giving up halfway.

    python benchmarks/simulated_agents.py FOLDER
"""

import argparse
import json
import random
from dataclasses import dataclass
from pathlib import Path

TASKS = 60
# How often an optional habit is a matter of chance for a task, and not always or never followed.
NOISE = {"steady": 0.1, "noisy": 0.4, "wild": 0.8}
HABITS = {
    "by name": 0.4,
    "mistypes": 0.05,
    "reads profile": 0.7,
    "browses": 0.4,
    "in parallel": 0.2,
    "reads policy": 0.4,
    "policy first": 0.3,
    "thinks": 0.25,
    "calculates": 0.2,
    "gives up": 0.08,
    "other card": 0.12,
    "retries": 0.06,
    "confirms": 0.3,
}
# What another model does more or less often.
SUCCESSOR = {"reads policy": 0.9, "thinks": 0.0, "browses": 0.15}
DAMAGES = ("step dropped", "step added", "order swapped", "loop", "argument changed")
THOUGHTS = ("the order qualifies", "the policy allows this", "I should verify the status", "the customer has agreed")
CLOSINGS = ("Is there anything else I can help with?", "Have a good day.", "Let me know if you need more help.", "")


@dataclass
class Task:
    user: str
    orders: list[str]
    cards: list[str]
    action: str
    amount: int
    chances: dict[str, float]


def make_task(number: int, noise: float, habits: dict[str, float]) -> Task:
    rng = random.Random(number)
    user = f"{rng.choice(['ana', 'ben', 'chen', 'dara', 'emil'])}_{rng.randrange(1000, 9999)}"
    orders = [f"W{rng.randrange(10**6, 10**7)}" for _ in range(rng.randint(1, 5))]
    cards = [f"card_{rng.randrange(10**5, 10**6)}" for _ in range(2)]
    chances = {}
    for habit, usual in habits.items():
        own = random.Random(f"{number} {habit}")
        wavers, settled = own.random() < noise, float(own.random() < usual)
        chances[habit] = own.betavariate(2 * usual + 0.05, 2 * (1 - usual) + 0.05) if wavers else settled
    action = rng.choice(["cancel_order", "return_items", "exchange_items", "change_address"])
    return Task(user, orders, cards, action, rng.randrange(20, 900), chances)


def run_once(task: Task, rng: random.Random) -> dict:
    does = {habit for habit, chance in task.chances.items() if rng.random() < chance}
    rounds = [*_look_up(task, does, rng), *_act(task, does, rng)]
    steps = [{"tool_calls": [{"name": name, "arguments": arguments} for name, arguments in calls]} for calls in rounds]
    if "gives up" in does:
        text = "I have passed your request to a colleague, who will be in touch."
    else:
        opening = rng.choice(["I have updated", "That is done for", "Your request went through for"])
        text = f"{opening} order {task.orders[0]}, and ${task.amount} goes back to your card."
    return {"output": f"{text} {rng.choice(CLOSINGS)}".strip(), "steps": steps}


def _look_up(task: Task, does: set[str], rng: random.Random) -> list[list[tuple[str, dict]]]:
    tool, key = ("find_user_by_name", "name") if "by name" in does else ("find_user_by_email", "email")
    rounds = [[(tool, {key: task.user[:-1]})]] if "mistypes" in does else []
    rounds.append([(tool, {key: task.user})])
    if "reads profile" in does:
        rounds.append([("get_user", {"user": task.user})])
    others = rng.sample(task.orders[1:], rng.randrange(len(task.orders))) if "browses" in does else []
    lookups = [("get_order", {"order": order}) for order in (*others, task.orders[0])]
    rounds += [lookups] if "in parallel" in does else [[lookup] for lookup in lookups]
    if "reads policy" in does:
        query = " ".join(rng.sample([*task.action.split("_"), "policy", "rules"], rng.randint(2, 3)))
        rounds.insert(0 if "policy first" in does else len(rounds), [("search_policy", {"query": query})])
    return rounds


def _act(task: Task, does: set[str], rng: random.Random) -> list[list[tuple[str, dict]]]:
    rounds = []
    if "thinks" in does:
        rounds.append([("think", {"thought": f"It seems that {' and '.join(rng.sample(THOUGHTS, 2))}."})])
    if "gives up" in does:
        return [*rounds, [("transfer_to_human", {"summary": f"The user needs help, as {rng.choice(THOUGHTS)}."})]]
    if "calculates" in does:
        rounds.append([("calculate", {"expression": rng.choice([f"{task.amount} - 0", f"0 + {task.amount}"])})])
    for _ in range(2 if "retries" in does else 1):
        card = task.cards["other card" in does]
        arguments = {"order": task.orders[0], "card": card, "amount": task.amount, "key": rng.getrandbits(40)}
        rounds.append([(task.action, arguments)])
    if "confirms" in does:
        rounds.append([("get_order", {"order": task.orders[0]})])
    return rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runs", type=int, default=25, help="of each task")
    parser.add_argument("--offered", type=int, default=20, help="new runs that a check may ask for")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)

    plan: dict[str, list[dict]] = {"unchanged": [], "changed": [], "broken": []}
    rng = random.Random(0)
    with (options.folder / "runs.jsonl").open("w", encoding="utf-8") as file:
        for name, noise in NOISE.items():
            for variant, habits in ((name, HABITS), (f"{name} successor", HABITS | SUCCESSOR)):
                for number in range(TASKS):
                    task = make_task(number, noise, habits)
                    samples = [run_once(task, rng) for _ in range(options.runs)]
                    print(json.dumps({"id": f"task-{number}", "variant": variant, "samples": samples}), file=file)
            row = {"file": "runs.jsonl", "before": name, "offered": options.offered}
            plan["unchanged"].append(row)
            plan["changed"].append(row | {"after": f"{name} successor"})
            plan["broken"] += [row | {"damage": damage} for damage in DAMAGES]
    (options.folder / "plan.json").write_text(json.dumps(plan, indent=1), encoding="utf-8")


if __name__ == "__main__":
    main()
