"""Projects whose outputs have moved, for the tests of diffs and reports."""

from random import Random

HOSTILE = (
    "[/b] \x1b[31m \x00 \ud83d 👍 <script>window.pwned = 1</script> <img src=x onerror=window.pwned=1> <!--\n"
    "```\n````\n@name | [link](http://127.0.0.1:9) </details> ]]> \u202e\n"
    "::error::x\n  ::stop-commands::y\nsee ##[error]z"
)
ODD_IDS = ["*", "a b", "it's; touch pwned", "$(touch pwned)", "x[1]", "x1", "two\nlines", "nul\0", "##[error]", "退款"]


def changed(project, before, after, *flags, code=1, **settings):
    """Approves `before`, and returns the report of a check of `after`."""
    project.suite(list({**before, **after}), **settings)
    project.replies(before)
    project.run("update", "--force", code=None)
    project.replies(after)
    return project.check(*flags, code=code)


def shifted(project):
    """A suite whose outputs all have a word that only one stored sample of each case has. No one case shows that."""
    words = [f"word{number}" for number in range(12)]

    def samples(case, kind):
        return [" ".join([case, *words[:at], *["kindly"] * (at < kind), *words[at + 1 :]]) for at in range(8)]

    cases = [f"c{number}" for number in range(30)]
    before, after = ({case: samples(case, kind) for case in cases} for kind in (1, 8))
    return changed(project, before, after, samples=5)


def refunds(case, days):
    """Ten ways to say one thing, in an order of the case's own. The first five have each opening and each promise."""
    openings = ["Thanks for asking.", "Good news.", "Sorry for the wait.", "Happy to help.", "Of course."]
    promises = ["Your refund for {} arrives in {} days.", "We send the refund for {} within {} days."]
    Random(case).shuffle(openings)
    return [f"{openings[at % 5]} {promises[at % 2].format(case, days)}" for at in range(10)]


def edited(project, *flags, same=12):
    """A calibrated suite after an edit of its prompt, which changed `moved` alone. The others are `c0`, `c1`..."""
    cases = [*(f"c{number}" for number in range(same)), "moved"]
    before = {case: refunds(case, 5) for case in cases}
    project.suite(cases, samples=5, system_text="Be brief.")
    project.replies({case: texts[:5] for case, texts in before.items()})
    project.run("update")
    project.suite(cases, samples=5, system_text="Be concise.")
    project.replies({case: texts[5:] for case, texts in before.items()}, moved=refunds("moved", 9))
    return project.check(*flags, code=1)


def two_voices(project):
    """Records a formal voice. Returns the switch to a casual one, which promises other days in `c0` and `c1`."""
    formal = [
        "Dear customer, we shall credit ${}.00 within {} days.",
        "The sum of ${}.00 will be credited within {} days.",
    ]
    casual = [
        "Hey! We'll credit {} dollars within {} days. Cheers!",
        "Hey there! ${} gets credited within {} days. Cheers!",
    ]

    def replies(voice, wrong):
        return {
            f"c{n}": [voice[(n + at) % 2].format(100 + n, 9 if n < wrong else 5) for at in range(10)] for n in range(8)
        }

    project.suite(list(replies(formal, 0)))
    project.replies(replies(formal, 0))
    project.run("update")
    return lambda: project.replies(replies(casual, 2))


def unclear(project, *flags):
    """`odd` passes with a suspicion, which its two outputs cannot settle."""
    before = {case: refunds(case, 5)[:5] for case in ("odd", "fine")}
    odd = [refunds("odd", 9)[0], refunds("odd", 5)[1]]
    return changed(project, before, before | {"odd": odd}, *flags, code=0, samples=5)


def assert_inert_in_a_log(text):
    assert "##[" not in text
    assert not [line for line in text.split("\n") if line.lstrip().startswith("::")]
    assert not {"\x00", "\x1b"} & set(text)
