"""The cases of a run as blocks of Markdown: a table, each prompt's change, and its effect."""

from collections.abc import Iterator, Sequence

from snapgold.reports import advice, wording
from snapgold.reports.behaviour import can_carry_over, fold_title, set_apart
from snapgold.reports.diff.changes import PromptKey, by_prompt_change, input_of, output_rows, prompt_rows, prompt_title
from snapgold.reports.diff.folding import PROMPT_ROOM, Room, fold
from snapgold.reports.diff.lines import Row
from snapgold.reports.diff.samples import samples_of
from snapgold.reports.github.fitting import MarkdownBlock, Need
from snapgold.reports.github.markup import (
    END_OF_DETAILS,
    MOST_LISTED,
    bullets,
    code,
    details,
    diff_text,
    fenced,
    sample_text,
    start_of_details,
    table,
    tag,
)
from snapgold.reports.patterns import find_patterns, varied, with_twins
from snapgold.reports.tally import standing
from snapgold.run import CaseResult, Run
from snapgold.text import and_more, count, some

_ROOM = Room(rows=45, characters=3000)
_SAMPLE_CHARACTERS = 1500
_MOST_TABLE_ROWS = 30
_MOST_DIFFS = 300
_MOST_OPEN = 5
_MOST_REASONS = 3
_MOST_NAMES = 100


class CaseBlocks:
    """`prompts_shown` has the prompt changes that stand earlier in the same text, and gains those shown here."""

    def __init__(self, run: Run, prompts_shown: set[PromptKey]) -> None:
        self._run = run
        self._listed, self._folded = set_apart(wording.notable(run))
        self.diffs = sum(bool(case.replies) for case in self._listed)
        self.blocks = [
            *(MarkdownBlock(text, Need.OVERVIEW) for text in self._overview() if text),
            *self._diffs(prompts_shown),
        ]

    def _overview(self) -> Iterator[str]:
        run = self._run
        yield "\n>\n".join(f"> {code(reason, 400)}" for reason in run.reasons[:MOST_LISTED])
        yield wording.pass_rate_line(run)
        yield " · ".join(f"{name}: {code(value)}" for name, value in wording.setting(run))
        if patterns := find_patterns(self._listed):
            rows = [(f"{len(pattern.cases):,}", code(pattern.text)) for pattern in patterns]
            yield table(("Cases", "Have in common"), "--:|---", rows)
        if self._listed:
            yield self._table()
        if notes := wording.all_notes(run):
            yield details(count(len(notes), "note"), bullets([code(note, 300) for note in notes]))
        yield advice.calibration_hint(run)

    def _table(self) -> str:
        def why(case: CaseResult) -> str:
            reasons = wording.why(case) if case.behaviour or case.meaning else case.reasons
            return some([code(reason, 120) for reason in reasons], _MOST_REASONS, "<br>")

        rows = [
            (
                f"**{standing(self._run, case)}**",
                code(case.name),
                wording.score(case).removeprefix("similarity "),
                why(case),
            )
            for case in varied(self._listed, _MOST_TABLE_ROWS)
        ]
        text = table(("Status", "Case", "Similarity", "Why"), "---|---|---|---", rows)
        return "\n\n".join([text, *and_more(len(self._listed) - len(rows), "case")])

    def _diffs(self, prompts_shown: set[PromptKey]) -> Iterator[MarkdownBlock]:
        folded = {case.name for case in self._folded}
        few = sum(map(_has_changed, self._listed)) <= _MOST_OPEN
        for key, group in by_prompt_change(self._run, [*varied(self._listed, _MOST_DIFFS), *self._folded]).items():
            if key and key not in prompts_shown:
                prompts_shown.add(key)
                for title, rows in prompt_rows(self._run, key):
                    diff = fenced("diff", diff_text(fold(rows, PROMPT_ROOM)))
                    yield MarkdownBlock(
                        details(f"{tag(prompt_title(group))}: {tag(title)}", diff, opened=True), Need.OVERVIEW
                    )
            answered = [case for case in group if case.replies and case.name not in folded]
            for turn, (case, edits, twins) in enumerate(_with_diffs(answered)):
                text = self._case(case, edits, twins, opened=few and _has_changed(case))
                yield MarkdownBlock(
                    text, Need.DIFF, turn, 1 + len(twins), _samples(case, Need.SAMPLES, turn), END_OF_DETAILS
                )
        if self._folded:
            yield self._fold()

    def _fold(self) -> MarkdownBlock:
        """A golden that is only carried over keeps its text, so it has no diff to read."""
        cases = self._folded
        reasons = dict.fromkeys(code(reason) for case in cases for reason in case.reasons)
        names = some([code(case.name, 80) for case in cases], _MOST_NAMES)
        replaced = [case for case in cases if (case.golden or case.golden_samples) and not can_carry_over(case)]
        inside = [
            MarkdownBlock(
                self._case(case, edits, twins),
                Need.FOLDED_DIFF,
                turn,
                inside=_samples(case, Need.FOLDED_SAMPLES, turn),
                end=END_OF_DETAILS,
            )
            for turn, (case, edits, twins) in enumerate(_with_diffs(replaced[:_MOST_DIFFS]))
        ]
        text = start_of_details(fold_title(cases), bullets(list(reasons)), names)
        return MarkdownBlock(text, Need.OVERVIEW, inside=inside, end=END_OF_DETAILS)

    def _case(self, case: CaseResult, rows: Sequence[Row], twins: Sequence[CaseResult], opened: bool = False) -> str:
        also = f" and {len(twins):,} more with the same change" if twins else ""
        return start_of_details(
            f"<b>{standing(self._run, case)}</b> {tag(case.name)} {wording.score(case)}{also}",
            f"Input: {code(text, 300)}" if (text := input_of(case)) else "",
            bullets([code(reason) for reason in wording.why(case)]),
            fenced("diff", diff_text(rows)) if rows else "",
            f"The same change: {code(wording.some_names(twins), 600)}" if twins else "",
            opened=opened,
        )


def _has_changed(case: CaseResult) -> bool:
    return (case.meaning or case.behaviour) == "changed"


def _with_diffs(cases: Sequence[CaseResult]) -> list[tuple[CaseResult, list[Row], list[CaseResult]]]:
    return with_twins((case, fold(output_rows(case), _ROOM)) for case in cases)


def _samples(case: CaseResult, need: Need, turn: int) -> list[MarkdownBlock]:
    if not (samples := samples_of(case, _SAMPLE_CHARACTERS)):
        return []
    lines = (line for each in (*samples.stored, *samples.new) for line in sample_text(each))
    return [MarkdownBlock(details(samples.title, fenced("text", lines)), need, turn)]
