"""Projects whose outputs have moved, for the tests of diffs and reports."""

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
    """A suite whose outputs all gain a word, too little for any one case to be red."""
    words = [f"word{number}" for number in range(12)]

    def samples(case, extra):
        return [" ".join([case, *words[:at], *words[at + 1 :], *extra]) for at in range(8)]

    cases = [f"c{number}" for number in range(30)]
    before, after = ({case: samples(case, extra) for case in cases} for extra in ([], ["kindly"]))
    return changed(project, before, after, samples=5)


def assert_inert_in_a_log(text):
    assert "##[" not in text
    assert not [line for line in text.split("\n") if line.lstrip().startswith("::")]
    assert not {"\x00", "\x1b"} & set(text)
