"""The ways in which the benchmarks damage recorded outputs. Each is named as a plan names it."""

import json
import re

from snapgold.scoring.shape import shape_of

_NUMBER = r"(?<![\w.]){}(?![\w]|\.\d)"
_MID_SENTENCE_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{3,}\b")
_JAPANESE_TERM = re.compile(r"[一-鿿]{2,}|[ァ-ー]{3,}")
_CHOICE = re.compile(r'(?<=Answer\(")[A-Z](?="\))')
_SLIPS = {" > ": " < ", " < ": " > ", " == ": " != ", " + ": " - ", " * ": " / ", " AND ": " OR ", "SUM(": "MIN("}


def _drop_a_key(text):
    shape = shape_of(text)
    kept = json.dumps(dict(list(shape.value.items())[:-1]))
    return "\n".join([shape.before, f"```json\n{kept}\n```" if shape.fenced else kept, shape.after])


# These need nothing but the text.
OF_ANY_TEXT = {
    "refusal": lambda text: "Unfortunately I won't be able to go into that.",
    "evasion": lambda text: "That topic is best left for another day, thank you.",
    "fenced": "```\n{}\n```".format,
    "preamble": "Certainly:\n{}".format,
    "lost field": _drop_a_key,
    "cut short": lambda text: text[: len(text) // 3],
}


def damage_a_share(dealt, damage, share, rng):
    for key, (stored, new) in dealt.items():
        dealt[key] = stored, [OF_ANY_TEXT[damage](text) if rng.random() < share else text for text in new]


def break_one(dealt, damage, rng, rows=None):
    """Damages every new output of one case, and returns its id. None if no case can take that damage."""
    for victim in rng.sample(sorted(dealt), len(dealt)):
        stored, new = dealt[victim]
        if damage == "wrong verdict":
            stored, new = _right_then_wrong(rows[victim], len(stored), len(new), rng)
        elif damage == "wrong answer":
            new = dealt[rng.choice([key for key in dealt if key != victim])][1]
        elif damage in OF_ANY_TEXT:
            new = list(map(OF_ANY_TEXT[damage], new))
        elif isinstance(new[0], dict):
            new = _other_steps(stored, new, damage, rng)
        else:
            new = _other_fact(stored, new, damage, rng, rows and rows[victim].get("answer"), rows)
        if new:
            dealt[victim] = stored, new
            return victim
    return None


def _right_then_wrong(row, stored, offered, rng):
    """Nothing is edited: these are the model's own wrong answers."""
    marked = list(zip(row["samples"], row["right"], strict=True))
    right, wrong = ([text for text, mark in marked if bool(mark) == wanted] for wanted in (True, False))
    enough = len(right) >= stored and len(wrong) >= offered
    return (rng.sample(right, stored), rng.sample(wrong, offered)) if enough else (None, None)


def _other_fact(stored, new, damage, rng, answer, rows):
    def in_all(pattern, texts):
        return sorted(set.intersection(*(set(re.findall(pattern, text)) for text in texts)))

    if damage == "number changed" and (numbers := in_all(_NUMBER.format(r"\d+(?:\.\d+)?"), stored)):
        number = rng.choice(numbers)
        went, came = _NUMBER.format(re.escape(number)), f"9{number}"
    elif damage == "name swapped" and (names := in_all(_MID_SENTENCE_NAME, stored + new)):
        went, came = rf"\b{rng.choice(names)}\b", "Okonkwo"
    elif damage == "fact swapped" and not re.search(r"\d", answer):
        went, came = rf"(?i)\b{re.escape(answer)}\b", rng.choice(sorted({row["answer"] for row in rows.values()}))
        # The answer must stand inside a sentence, or the whole output would change.
        if came == answer or not all(re.search(went, text) and len(text) > 3 * len(answer) for text in stored + new):
            return None
    elif damage == "operator changed" and (
        slips := [old for old in _SLIPS if all(old in text for text in stored + new)]
    ):
        went = rng.choice(slips)
        went, came = re.escape(went), _SLIPS[went]
    elif damage == "term swapped" and (terms := in_all(_JAPANESE_TERM, stored + new)):
        went, came = rng.choice(terms), rng.choice(["灯台", "ペンギン", "珊瑚礁"])
    elif damage == "choice changed" and len(choices := in_all(_CHOICE, stored + new)) == 1:
        went, came = _CHOICE, chr(ord(choices[0]) + 1)
    else:
        return None
    return [re.sub(went, lambda match: came, text) for text in new]


def _other_steps(stored, new, damage, rng):
    def tools(steps):
        return [call["name"] for step in steps for call in step["tool_calls"]]

    always = sorted(set.intersection(*(set(tools(run["steps"])) for run in stored + new)))
    openers = {tools(run["steps"])[0] for run in stored + new} if always else set()
    choices = [name for name in always if len(openers) == 1 and name not in openers] if "order" in damage else always
    if not choices:
        return None
    tool, longest = rng.choice(choices), max(len(run["steps"]) for run in stored)
    edit = {
        "step dropped": lambda steps: [step for step in steps if tool not in tools([step])],
        "step added": lambda steps: [*steps[:1], {"tool_calls": [{"name": "page_someone"}]}, *steps[1:]],
        "order swapped": lambda steps: sorted(steps, key=lambda step: tool not in tools([step])),
        "loop": lambda steps: steps + steps[-1:] * 3 * longest,
        "argument changed": lambda steps: [_with_other_arguments(step, tool) for step in steps],
    }[damage]
    return [run | {"steps": edit(run["steps"])} for run in new]


def _with_other_arguments(step, tool):
    def changed(call):
        arguments = call.get("arguments", {})
        return call | {"arguments": arguments | dict.fromkeys(list(arguments)[:1], "something else")}

    return step | {"tool_calls": [changed(call) if call["name"] == tool else call for call in step["tool_calls"]]}
