"""The README and the manual: their examples work, and their links lead somewhere."""

import re
import runpy
import shlex
import shutil

import click
import pytest
from media_files import image
from places import REPOSITORY

from snapgold.cli import cli
from snapgold.suites.loader import load_cases
from snapgold.suites.project import open_project

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# These have whole projects as examples, and tests of their own that run them.
TESTED_ELSEWHERE = {"checks.md", "ci.md", "import.md", "suites.md"}


def blocks(*languages, skip=()):
    return [
        pytest.param(match[2], id=f"{page.name}:{text.count(chr(10), 0, match.start()) + 1}")
        for page in PAGES
        if page.name not in skip
        for text in [page.read_text(encoding="utf-8")]
        for match in re.finditer(r"^```(\w+)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)
        if match[1] in languages
    ]


@pytest.mark.parametrize("block", blocks("yaml", skip=TESTED_ELSEWHERE))
def test_suite_examples_load(project, block):
    shutil.copytree(REPOSITORY / "prompts", project.root / "prompts")
    for name in ("cafe", "taxi"):
        project.write(f"receipts/{name}.png", image())
    project.write("fixtures/s.yaml", block if "cases:" in block else block + "cases: [{id: a, input: b}]")
    assert load_cases(open_project(project.root))


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_examples_load(project, block):
    project.write("snapgold.toml", block)
    assert open_project(project.root).defaults.values


@pytest.mark.parametrize("block", blocks("sh", "console"))
def test_commands_and_flags_exist(block):
    for line in re.findall(r"(?:^|\$ |bin/|&& )snapgold (\w.*)", block, re.MULTILINE):
        name, *words = shlex.split(line, comments=True)
        command = cli.get_command(click.Context(cli), name)
        assert command, line
        if isinstance(command, click.Group):
            command = command.commands[words[0]]
        flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= flags, line


def test_the_readmes_first_commands(example):
    first_block = PAGES[0].read_text(encoding="utf-8").split("```")[1]
    commands = [shlex.split(line, comments=True) for line in re.findall(r"bin/snapgold (.*)", first_block)]
    passes, caught, diff = (example.run(*command, code=None) for command in commands)
    assert (passes.code, caught.code, diff.code) == (0, 1, 0)
    assert "{+" in diff.out


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(REPOSITORY / "docs/generate_commands.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["page"](), "run docs/generate_commands.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_links_to_every_page():
    readme, *manual = PAGES
    links = readme.read_text(encoding="utf-8")
    assert [page.name for page in manual if f"(docs/{page.name})" not in links] == []
