"""What the commands `blame`, `coverage` and `matrix` share: the estimate first, then the answer and its reports."""

from collections.abc import Callable, Mapping, Sequence
from typing import NoReturn, Protocol, TypeVar

from snapgold.cli import options
from snapgold.cli.console import progress_bar, show
from snapgold.cli.outputs import Outputs, report_option
from snapgold.engine.calls.drawing import Progress
from snapgold.engine.calls.estimate import Estimate
from snapgold.questions.answers import Answer
from snapgold.questions.reporting import estimate_line
from snapgold.reports.terminal.estimate import estimate_lines
from snapgold.reports.terminal.rows import View

_Answer = TypeVar("_Answer", bound=Answer)
_Given = TypeVar("_Given", bound=Answer, covariant=True)


class _Question(Protocol[_Given]):
    def estimate(self) -> Sequence[Estimate]: ...

    def answer(self) -> _Given: ...


spending = options.together(options.tags, options.concurrency, options.budget, options.dry_run)
reporting = options.together(report_option("json"), report_option("markdown"))


def ask(
    question: Callable[[Progress], _Question[_Answer]],
    outputs: Outputs,
    lines: Callable[[_Answer, View], list[str]],
    reports: Mapping[str, Callable[[_Answer], bytes]],
    dry_run: bool,
) -> NoReturn:
    with progress_bar() as progress:
        asked = question(progress)
        estimate = asked.estimate()
        if not dry_run:
            progress.say(estimate_line(estimate))
            answer = asked.answer()
    if dry_run:
        show(estimate_lines(estimate))
        raise SystemExit(0)
    outputs.deliver(["", *lines(answer, outputs.view())], lambda name: [reports[name](answer)])
    raise SystemExit(answer.exit_code)
