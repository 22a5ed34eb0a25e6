"""What `suggest` prints: each proposal as YAML that can be pasted, under its evidence."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from click import style

from snapgold.reports.terminal.results import paragraphs, step_lines
from snapgold.suggest.proposing import Suggestion
from snapgold.suggest.samples import FOR_A_LIMIT
from snapgold.suites.yaml_writer import to_yaml
from snapgold.text import count, one_line, visible


def suggestion_lines(suggestions: Sequence[Suggestion], selectors: Sequence[str], applied: bool) -> list[str]:
    blocks = [[_heading(each), *_proposals(each), *_notes(each)] for each in suggestions]
    files = [one_line(each.file) for each in suggestions if each.proposals]
    total = count(sum(len(each.proposals) for each in suggestions), "proposal")

    def command(name: str, *flags: str) -> str:
        return one_line(shlex.join(["snapgold", name, *selectors, *flags]))

    if not files:
        lacks_goldens = any(each.without_golden for each in suggestions)
        summary, steps = "Nothing to propose.", [(command("update"), "store outputs first")] * lacks_goldens
    elif applied:
        summary = f"Wrote {total} into {', '.join(files)}. Delete any that you disagree with."
        steps = [(command("check"), "run them on new outputs")]
    else:
        summary = f"{total}. Every stored output passes them."
        steps = [(command("suggest", "--apply"), "write them into the suite")]
    return paragraphs(*blocks, [summary, *step_lines(steps)])


def _heading(suggestion: Suggestion) -> str:
    stored = f"{count(suggestion.outputs, 'stored output')} of {count(suggestion.cases, 'case')}"
    return f"{style(one_line(suggestion.file), bold=True)}  {stored if suggestion.outputs else 'no stored outputs'}"


def _proposals(suggestion: Suggestion) -> Iterator[str]:
    for key, proposals in groupby(suggestion.proposals, lambda proposal: proposal.key):
        yield f"{key}:"
        for proposal in proposals:
            yield style(f"  # {one_line(proposal.evidence)}", dim=True)
            yield from (f"  {visible(line)}" for line in to_yaml([proposal.item]).splitlines())


def _notes(suggestion: Suggestion) -> Iterator[str]:
    notes = []
    if 0 < suggestion.outputs < FOR_A_LIMIT:
        notes.append(f"some proposals take {FOR_A_LIMIT} outputs. Add cases, or raise `samples` and run `update`")
    if suggestion.proposals and suggestion.without_golden:
        notes.append(f"these also apply to {count(suggestion.without_golden, 'case')} with no stored output")
    if suggestion.proposals and suggestion.stale:
        notes.append(f"they rest on {count(suggestion.stale, 'stale golden')}. Run `update` first if outputs changed")
    return (f"{style('# note:', dim=True)} {note}" for note in notes)
