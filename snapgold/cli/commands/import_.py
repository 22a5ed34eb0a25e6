import sys
from pathlib import Path

import click

from snapgold.cli.console import progress_bar, show
from snapgold.errors import SnapgoldError

_FILE = click.Path(exists=True, dir_okay=False)
_SAMPLE = 50


def _ask(flag: str, question: str) -> str:
    if not sys.stdin.isatty():
        raise SnapgoldError(f"the source names no {flag} that snapgold can use. {question} Answer with --{flag}.")
    return str(click.prompt(question, prompt_suffix=" ", err=True)).strip()


@click.command("import")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...", type=click.Path(exists=True, path_type=Path))
@click.option("--name", metavar="NAME", help="The suite's name, or the start of each where there are several.")
@click.option("--provider", metavar="SPEC", help="Use this provider, whatever the source names.")
@click.option(
    "--sample", type=click.IntRange(1, 5000), metavar="N", help=f"For logs: at most N cases (default {_SAMPLE})."
)
@click.option(
    "--format",
    metavar="NAME",
    help="For logs: read only the rows of this format, such as otel, langfuse or plain.",
)
@click.option("--keep-personal-data", is_flag=True, help="Replace no addresses, numbers or keys.")
@click.option("--judge", metavar="SPEC", help="The provider that grades promptfoo's rubrics.")
@click.option("--prompt", type=_FILE, help="For a list of cases: the template of the user turn.")
@click.option("--system", type=_FILE, help="For a list of cases: the template of the system prompt.")
def command(sources: tuple[Path, ...], sample: int | None, keep_personal_data: bool, **flags: str | None) -> None:
    """Make suites from logged model calls, or from another tool's suite.

    SOURCE is one or more logs, a promptfoo config, a promptdrift.json, a .prompt.yml, a folder of agentprobe
    scenarios, a folder with prompts/, fixtures/ and goldens/, or a list of cases. None of its code is run, and nothing
    of yours is overwritten. Exits 1 if a part of another tool's suite could not be carried over.

    \b
    Examples:
      snapgold import traces.jsonl.gz --sample 30
      snapgold import promptfooconfig.yaml
      snapgold import cases.json --prompt reply.md --provider anthropic:claude-haiku-5-5
    """
    from snapgold.importers.logs.scanning import is_log

    given = {name: value for name, value in flags.items() if value}
    for_suites = sorted(given.keys() & {"judge", "prompt", "system"})
    if sample or "format" in given or len(sources) > 1:
        if for_suites:
            raise click.UsageError(f"--{for_suites[0]} is not for logs, which hold their own prompts. Leave it out.")
    elif for_suites or not is_log(sources[0], plain_rows=keep_personal_data):
        sys.exit(_import_suite(sources[0], given, keep_personal_data))
    _import_logs(sources, given, sample or _SAMPLE, keep_personal_data)


def _import_suite(source: Path, given: dict[str, str], keep_personal_data: bool) -> int:
    from snapgold.importers.importing import import_source
    from snapgold.importers.report import import_lines

    imported = import_source(source, given, _ask, keep_personal_data)
    show(import_lines(imported))
    return 1 if imported.dropped else 0


def _import_logs(sources: tuple[Path, ...], given: dict[str, str], sample: int, keep_personal_data: bool) -> None:
    from snapgold.importers.logs.importing import import_logs
    from snapgold.importers.logs.report import import_lines

    with progress_bar() as bar:

        def progress(done: int, total: int) -> None:
            if done < total and total >> 20:
                bar.update(done >> 20, total >> 20, "MB")
            else:
                bar.clear()

        imported = import_logs(sources, given, _ask, sample, keep_personal_data, progress)
    show(import_lines(imported))
