"""A run as GitHub-flavoured Markdown."""

from collections.abc import Iterator, Sequence

from snapgold.reports import wording
from snapgold.reports.behaviour import behaviour_line, fold_title, set_apart
from snapgold.reports.diff.changes import by_prompt_change, input_of, output_rows, prompt_rows, prompt_title
from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row
from snapgold.reports.github.actions_log import defuse
from snapgold.reports.github.markup import MOST_LISTED, bullets, code, details, diff_text, fenced, table, tag
from snapgold.reports.patterns import find_patterns, varied, with_twins
from snapgold.reports.tally import headline, standing
from snapgold.run import CaseResult, Run
from snapgold.text import count

_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}
_ROOM = Room(rows=45, characters=3000)
_MOST_TABLE_ROWS = 30
_MOST_DIFFS = 300
_MOST_OPEN = 3
_MOST_REASONS = 3
_MOST_NAMES = 100
_CUT = "_Cut to fit the size limit. `snapgold report --html report.html` shows everything._"


def markdown(run: Run, limit: int = 65_000) -> str:
    """At most `limit` bytes of UTF-8. Only whole blocks are left out, and the text says so."""
    cases, as_before = set_apart(wording.notable(run))
    blocks = [_title(run), *_next_steps(run)]
    room = limit - _size(_CUT) - _size(_not_shown(len(cases)))
    if sum(map(_size, blocks)) > room:
        return f"{blocks[0]}\n\n{_CUT}\n".encode()[: max(0, limit)].decode(errors="ignore")
    room -= sum(map(_size, blocks))

    body, cut, without_diff = [], False, sum(bool(case.replies) for case in cases)
    for block, diffs in (*((block, 0) for block in _overview(run, cases) if block), *_diffs(run, cases, as_before)):
        if _size(block) > room:
            cut = True
            continue
        body.append(block)
        room -= _size(block)
        without_diff -= diffs
    closing = [_not_shown(without_diff) if without_diff else "", _CUT if cut or without_diff else ""]
    return defuse("\n\n".join(filter(None, [blocks[0], *body, *closing, *blocks[1:]]))) + "\n"


def _size(block: str) -> int:
    return len(defuse(block).encode()) + 2


def _not_shown(cases: int) -> str:
    return f"_Not shown: the diffs of {count(cases, 'case')}._"


def _title(run: Run) -> str:
    if wording.since_base(run):
        return f"## snapgold diff: {wording.summary_line(run)}"
    lead, *rest = filter(None, [behaviour_line(run), headline(run)])
    return "\n\n".join(
        [f"## {_ICONS[run.verdict]} snapgold {run.command}: {run.verdict.upper()}", f"**{lead}**", *rest]
    )


def _overview(run: Run, cases: Sequence[CaseResult]) -> Iterator[str]:
    yield "\n>\n".join(f"> {code(reason, 400)}" for reason in run.reasons[:MOST_LISTED])
    yield wording.pass_rate_line(run)
    yield " · ".join(f"{name}: {code(value)}" for name, value in wording.setting(run))
    if patterns := find_patterns(cases):
        rows = [(f"{len(pattern.cases):,}", code(pattern.text)) for pattern in patterns]
        yield table(("Cases", "Have in common"), "--:|---", rows)
    if cases:
        yield _case_table(run, cases)
    if notes := wording.all_notes(run):
        yield details(count(len(notes), "note"), bullets([code(note, 300) for note in notes]))
    yield wording.calibration_hint(run)


def _case_table(run: Run, cases: Sequence[CaseResult]) -> str:
    def why(case: CaseResult) -> str:
        reasons = wording.why(case) if case.behaviour else case.reasons
        more = [f"and {len(reasons) - _MOST_REASONS:,} more"] if len(reasons) > _MOST_REASONS else []
        return "<br>".join([*(code(reason, 120) for reason in reasons[:_MOST_REASONS]), *more])

    listed = varied(cases, _MOST_TABLE_ROWS)
    rows = [
        (
            f"**{standing(run, case)}**",
            code(case.name),
            wording.score(case).removeprefix("similarity "),
            why(case),
        )
        for case in listed
    ]
    more = f"\n\n... and {count(len(cases) - len(listed), 'more case')}." if len(cases) > len(listed) else ""
    return table(("Status", "Case", "Similarity", "Why"), "---|---|---|---", rows) + more


def _diffs(run: Run, cases: Sequence[CaseResult], as_before: Sequence[CaseResult]) -> Iterator[tuple[str, int]]:
    """Each prompt change, then its effect. With every block comes the number of cases whose diff it is."""
    folded = {case.name for case in as_before}
    few = sum(case.behaviour == "changed" for case in cases) <= _MOST_OPEN
    for key, group in by_prompt_change(run, [*varied(cases, _MOST_DIFFS), *as_before]).items():
        for title, rows in prompt_rows(run, key) if key else ():
            summary = f"{tag(prompt_title(group))}: {tag(title)}"
            yield details(summary, fenced("diff", diff_text(fold(rows, PROMPT_ROOM))), opened=True), 0
        answered = (
            (case, fold(output_rows(case), _ROOM)) for case in group if case.replies and case.name not in folded
        )
        for case, diff, twins in with_twins(answered):
            yield _case_diff(run, case, diff, twins, few and case.behaviour == "changed"), 1 + len(twins)
    if as_before:
        yield _as_before(as_before), 0


def _as_before(cases: Sequence[CaseResult]) -> str:
    names = ", ".join(code(case.name, 80) for case in cases[:_MOST_NAMES])
    more = f" and {len(cases) - _MOST_NAMES:,} more" if len(cases) > _MOST_NAMES else ""
    reasons = dict.fromkeys(code(reason) for case in cases for reason in case.reasons)
    return details(fold_title(cases), bullets(list(reasons)), names + more)


def _case_diff(run: Run, case: CaseResult, rows: Sequence[Row], twins: Sequence[CaseResult], opened: bool) -> str:
    also = f" and {len(twins):,} more with the same change" if twins else ""
    return details(
        f"<b>{standing(run, case)}</b> {tag(case.name)} {wording.score(case)}{also}",
        f"Input: {code(text, 300)}" if (text := input_of(case)) else "",
        bullets([code(reason) for reason in wording.why(case)]),
        fenced("diff", diff_text(rows)) if rows else "",
        f"The same change: {code(wording.some_names(twins), 600)}" if twins else "",
        opened=opened,
    )


def _next_steps(run: Run) -> list[str]:
    # No comments in the block: an interactive zsh would pass them on as arguments.
    steps = [step for step in wording.next_steps(run, after_diff=True) if not step[0].startswith("snapgold review")]
    blocks = [f"**Next:** {purpose}\n\n{fenced('sh', [command])}" for command, purpose in steps]
    if run.command == "check" and any(map(wording.approvable, run.cases)):
        blocks.append(
            "If this ran on another machine, fetch its `--json` report and add `--from run.json` to `update`: "
            "that approves these very outputs, and needs no key."
        )
    return [*blocks, f"<sub>{wording.cost_line(run)}</sub>"] if not wording.since_base(run) else blocks
