import pytest

from snapgold.errors import SnapgoldError
from snapgold.suites.yaml_editor import Addition, with_additions

# A line that starts with + is one that the edit adds, and one that starts with ! is one that it removes.
EDITS = [
    """\
<<: &shared
  checks:
    - contains: a
+checks:
+  - contains: a
+  - json: true
cases: [a]
""",
    """\
checks:
  - contains: a
+  - json: true
<<: {provider: echo}
cases: [a]
""",
    """\
<<: {provider: echo, cases: [a]}
+checks:
+  - json: true
""",
    """\
# About this suite.
provider:    echo   # aligned
params: { seed: 007,  top_p: 1.10 }
checks:
  - contains: "a"  # first
+  - json: true

# The cases.
cases:
  - {id: NO,   input: 12:30}
""",
    """\
---
system_text: >
  Folded text that
  keeps its breaks.
+checks:
+- json: true

# The cases.
cases:
- id: a
  vars:
      deep: ~
""",
    """\
cases:
    - cases.csv
checks:
    - max_words: 5
+    - json: true
""",
    """\
!checks: [{max_words: 5}]  # short
+checks:                   # short
+  - {max_words: 5}
+  - json: true
cases:   c.csv
""",
    """\
!checks: {max_words: 5}
+checks:
+  - {max_words: 5}
+  - json: true
cases:   c.csv
""",
    """\
!checks: []
+checks:
+  - json: true
cases:   c.csv
""",
    """\
!checks:
+checks:
+  - json: true
cases:   c.csv
""",
    """\
cases: c.csv
checks:
  - equals: |
      a

      # b
  # - contains: off for now
+  - json: true
...
""",
    """\
!{
!    "cases": "c.csv"
!}
+{
+    "cases": "c.csv",
+    "checks": [
+        {
+            "json": true
+        }
+    ]
+}
""",
    """\
x-shared: &shared
  - max_words: 5
!checks: *shared
+checks:
+  - max_words: 5
+  - json: true
cases:   c.csv
""",
]


def edited(project, content):
    return with_additions(project.write("s.yaml", content), project.root, [Addition("checks", [{"json": True}])])


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_edited_lines_change(project, edit, start, end):
    before = start + "".join(line.removeprefix("!") + end for line in edit.splitlines() if line[:1] != "+")
    after = start + "".join(line.removeprefix("+") + end for line in edit.splitlines() if line[:1] != "!")
    assert edited(project, before).decode() == after


def test_plain_values_join_a_list_on_its_line(project):
    path = project.write("s.yaml", "masks: [uuid] # ids\ncases:   c.csv")
    assert (
        with_additions(path, project.root, [Addition("masks", ["date"])])
        == b"masks: [uuid, date] # ids\ncases:   c.csv\n"
    )


def test_a_list_that_a_case_shares_is_not_changed_behind_its_back(project):
    with pytest.raises(SnapgoldError, match="`checks` cannot be added to"):
        edited(project, "checks: &all\n  - max_words: 5\ncases:\n  - {id: a, checks: *all}\n")


def test_a_broken_file_is_refused(project):
    with pytest.raises(SnapgoldError, match=r"s\.yaml:2"):
        edited(project, "checks: []\nchecks: []\n")
