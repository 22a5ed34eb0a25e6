"""A run as GitHub-flavoured Markdown."""

from collections.abc import Sequence

from msgspec import structs

from snapgold.reports import advice, wording
from snapgold.reports.behaviour import lead_lines
from snapgold.reports.diff.changes import PromptKey
from snapgold.reports.github.cases import CaseBlocks
from snapgold.reports.github.fitting import MarkdownBlock, Need, fitted
from snapgold.reports.github.markup import code, fenced
from snapgold.reports.tally import verdict_word
from snapgold.run import Run

_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}


def markdown(run: Run, limit: int = 65_000, approved: Run | None = None, steps: Sequence[str] | None = None) -> str:
    """At most `limit` bytes of UTF-8.

    `approved` is a `diff --base` of the same branch, and `steps` take the place of the commands to run next.
    """
    prompts_shown: set[PromptKey] = set()
    sections = []
    if approved and (changes := wording.notable(approved)):
        if run.verdict != "pass" or run.reasons or wording.notable(run):
            sections.append((["### To look at", *_headlines(run)], run))
        # Goldens that the branch left alone would only dilute the count.
        counted = _headlines(structs.replace(approved, cases=changes))
        sections.append((["### Approved on this branch", *counted], approved))
    else:
        sections.append((_headlines(run), run))

    blocks, diffs = [MarkdownBlock(_title(run), Need.FRAME)], 0
    for heading, of_section in sections:
        cases = CaseBlocks(of_section, prompts_shown)
        blocks += [MarkdownBlock("\n\n".join(heading), Need.FRAME), *cases.blocks]
        diffs += cases.diffs
    closing = [*(next_steps(run) if steps is None else steps)]
    closing += [] if wording.since_base(run) else [f"<sub>{wording.cost_line(run)}</sub>"]
    return fitted(blocks, closing, diffs, limit)


def _title(run: Run) -> str:
    if wording.since_base(run):
        return "## snapgold diff"
    return f"## {_ICONS[run.verdict]} snapgold {run.command}: {verdict_word(run)}"


def _headlines(run: Run) -> list[str]:
    lead, *rest = *lead_lines(run), wording.summary_line(run)
    return [f"**{lead}**", *rest, *warning_blocks(run)]


def warning_blocks(run: Run) -> list[str]:
    return [f"> [!WARNING]\n> {code(warning)}" for warning in run.warnings]


def next_steps(run: Run, to_approve: bool = True) -> list[str]:
    """Without `to_approve`, the commands that approve are left out."""
    left_out = ("snapgold review", *(() if to_approve else ["snapgold update"]))
    # Pinned, since it is read later and elsewhere, where a plain `update` would draw outputs that nobody has seen.
    steps = [step for step in advice.next_steps(run, after_diff=True, pinned=True) if not step[0].startswith(left_out)]
    # No comments in the block: an interactive zsh would pass them on as arguments.
    blocks = [f"**Next:** {purpose}\n\n{fenced('sh', [command])}" for command, purpose in steps]
    if to_approve and run.command == "check" and any(map(wording.approvable, run.cases)):
        blocks.append(
            "If this ran on another machine, fetch its `--json` report and add `--from run.json` to `update`: "
            "that approves these very outputs, and needs no key."
        )
    return blocks
