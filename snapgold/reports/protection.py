"""What `facts` shows, at the terminal and as JSON."""

from collections.abc import Iterator, Sequence

import msgspec
from click import style

from snapgold.engine.judging.protection import Protection
from snapgold.engine.planned import PlannedCase
from snapgold.reports.github.actions_log import indented_json
from snapgold.reports.terminal.results import label, paragraphs, step_lines
from snapgold.reports.terminal.rows import View, wrapped
from snapgold.run import REPORT_VERSION
from snapgold.text import count, one_line, shorten, some

_HEADINGS = {"form": "form", "fact": "facts", "style": "style"}
_LONGEST_LINE = 400
_MOST_NAMES = 10


class Protected(msgspec.Struct):
    suite: str
    id: str
    # How its outputs are compared.
    basis: str
    samples: int
    # Phrases under the headings `form`, `facts` and `style`.
    learnt: dict[str, list[str]]
    checks: list[str]
    weak: bool


def protected(protection: Protection) -> Protected:
    planned, learnt = protection.planned, dict[str, list[str]]()
    for nature, heading in _HEADINGS.items():
        said = [each.phrase for each in protection.learnt if each.family.nature == nature]
        learnt |= {heading: list(dict.fromkeys(said))} if said else {}
    checks = [contract.label for contract in planned.case.contracts]
    samples = len(planned.golden.samples) if planned.golden else 0
    return Protected(planned.case.suite, planned.case.id, _basis(planned), samples, learnt, checks, protection.is_weak)


def _basis(planned: PlannedCase) -> str:
    rules = planned.case.setup.rules
    if not planned.compares:
        return "compared with no golden"
    if planned.golden is None:
        return "no golden yet"
    if planned.calibrated:
        return f"what {len(planned.golden.samples)} stored samples agree on"
    return "one golden, compared " + ("exactly" if rules.method == "exact" else f"at a tolerance of {rules.tolerance}")


def protection_lines(cases: Sequence[Protected], view: View, verbose: bool) -> list[str]:
    weak = [one_line(f"{case.suite}/{case.id}") for case in cases if case.weak]
    summary = [style(f"{count(len(cases), 'case')}: {len(weak):,} with almost no protection", bold=True)]
    if weak:
        names = some(weak, _MOST_NAMES)
        summary += wrapped(f"Only a gross change would show in {names}. Add a check for what must hold.", view.width)
    if any(case.samples == 1 for case in cases):
        summary += wrapped("Facts are learnt from several samples. Set `samples: 5` and run `update`.", view.width)
    steps = [("snapgold suggest", "propose checks from the stored samples")] if weak else []
    return paragraphs(*(_case_lines(case, view, verbose) for case in cases), [*summary, *step_lines(steps)])


def _case_lines(case: Protected, view: View, verbose: bool) -> Iterator[str]:
    mark = label("weak", "yellow") if case.weak else label("guarded", "green")
    yield f"{mark} {one_line(f'{case.suite}/{case.id}')}  {style(case.basis, dim=True)}"
    for heading, said in (case.learnt | {"checks": case.checks}).items():
        text = one_line("; ".join(said))
        if not verbose and len(text) > _LONGEST_LINE:
            text = f"{shorten(text, _LONGEST_LINE)} (--verbose lists all)"
        for index, part in enumerate(wrapped(text, view.width and max(20, view.width - 11)) if text else ()):
            yield f"  {style(('' if index else heading).ljust(8), dim=True)} {part}"


def protection_json(cases: Sequence[Protected]) -> bytes:
    data = {"version": REPORT_VERSION, "command": "facts", "cases": msgspec.to_builtins(cases)}
    return indented_json(data)
