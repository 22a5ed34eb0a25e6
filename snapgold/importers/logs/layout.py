"""The files that an import of logs adds or extends."""

import re
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from snapgold.engine.options import provider_from
from snapgold.importers import writing
from snapgold.importers.draft import Draft
from snapgold.importers.logs import cases
from snapgold.importers.logs.examples import Example
from snapgold.importers.logs.memory import encoded, memory_path
from snapgold.importers.logs.models import provider_of
from snapgold.importers.logs.prompts import LoggedPrompt
from snapgold.importers.logs.shared_text import JUST_THE_INPUT
from snapgold.providers.replay import ReplayRow
from snapgold.records import Output
from snapgold.run import PYTEST_SUITE
from snapgold.suites.loader import suite_files
from snapgold.suites.project import Project
from snapgold.suites.readers.text_file import read_bytes, shown
from snapgold.suites.yaml_editor import Addition, with_additions
from snapgold.suites.yaml_writer import to_yaml
from snapgold.text import one_line, slug

RECORDING = "recordings/logged.jsonl"
_HEADING = "# Imported from logs. Edit it freely: a later import only adds cases.\n"
_OPENING = re.compile(r"^\W*(?:(?:you are|you're|you|act as)\s+(?:(?:an?|the)\s)?)?", re.IGNORECASE)


class SuiteImport(NamedTuple):
    name: str
    cases: int
    is_new: bool


class Layout:
    """Works out the content of every file, and writes none."""

    def __init__(self, project: Project, draft: Draft, has_one_prompt: bool) -> None:
        self._project, self._draft, self._has_one_prompt = project, draft, has_one_prompt
        self.files = writing.missing_settings(project)
        self.suites: list[SuiteImport] = []
        # All that comes from the logs and goes into the files.
        self.added: list[Any] = []
        # By model, the provider that the user gave for it.
        self._asked: dict[str, str] = {}

    def add(self, prompt: LoggedPrompt) -> None:
        project, name = self._project, prompt.suite or self._free_name(prompt)
        settings = [cases.settings_of(each, self._draft, self._provider(each, prompt)) for each in prompt.picked]
        if not prompt.suite:
            prompt.memory.settings = cases.shared_settings(settings)
        pairs = zip(prompt.picked, settings, strict=True)
        entries = [cases.case_of(example, prompt, own, self._draft) for example, own in pairs]
        self.added.append(entries)
        if prompt.suite:
            path = suite_files(project)[name]
            self.files[shown(path, project.root)] = with_additions(path, project.root, [Addition("cases", entries)])
        else:
            self._new_suite(name, prompt, entries)
        self.files[shown(memory_path(project, name), project.root)] = encoded(prompt.memory)
        named = zip(prompt.picked, entries, strict=True)
        self._record([_row(name, entry["id"], example, example.output) for example, entry in named if example.output])
        self.suites.append(SuiteImport(name, len(entries), not prompt.suite))

    def _record(self, rows: list[ReplayRow]) -> None:
        if not rows:
            return
        if RECORDING not in self.files and (path := self._project.root / RECORDING).exists():
            self.files[RECORDING] = read_bytes(path, self._project.root).rstrip() + b"\n"
        self.files[RECORDING] = self.files.pop(RECORDING, b"") + msgspec.json.Encoder().encode_lines(rows)
        self.added.append(msgspec.to_builtins(rows))

    def _provider(self, example: Example, prompt: LoggedPrompt) -> str:
        if provider := self._draft.given.get("provider") or provider_of(example):
            return provider
        model, earlier = example.model, str(prompt.memory.settings.get("provider", ""))
        if model and earlier.partition(":")[2] == model:
            return earlier
        if not model:
            # A call that names no model is taken to have gone where the others of its prompt did.
            others = (earlier, *map(provider_of, prompt.picked), self._project.settings.provider)
            if provider := next(filter(None, others), ""):
                return provider
        if model not in self._asked:
            # Any guess could send the prompts of a model that is run in-house to a vendor.
            question = f"Which provider serves `{one_line(model)}`?" if model else "Which provider did the calls go to?"
            answer = self._draft.ask("provider", f"{question} For a server of your own, see docs/providers.md.")
            self._asked[model] = provider_from(answer, Path.cwd(), self._project.root)
        return self._asked[model]

    def _paths(self, name: str) -> dict[str, str]:
        prompts = self._project.settings.prompts_dir
        return {"system": f"{prompts}/{name}-system.md", "prompt": f"{prompts}/{name}.md"}

    def _free_name(self, prompt: LoggedPrompt) -> str:
        own = slug(next(filter(None, (example.name for example in prompt.examples)), "")) or _name_from_text(prompt)
        chosen = self._draft.name("") if "name" in self._draft.given else ""
        wanted = chosen if chosen and self._has_one_prompt else f"{chosen}-{own}".lstrip("-")
        for number in count(1):
            name = wanted if number == 1 else f"{wanted}-{number}"
            existing = writing.in_the_way(self._project, list(self._paths(name).values()), [name])
            if existing and name == chosen and not memory_path(self._project, name).exists():
                raise writing.would_overwrite(existing)
            if not existing and name not in (PYTEST_SUITE, *(suite.name for suite in self.suites)):
                break
        return name

    def _new_suite(self, name: str, prompt: LoggedPrompt, entries: list[dict[str, Any]]) -> None:
        project, memory, paths = self._project, prompt.memory, self._paths(name)
        document: dict[str, Any] = {}
        for key, pattern in (("system", memory.system), ("prompt", memory.user)):
            if pattern != JUST_THE_INPUT and (template := pattern.template()):
                document[key] = paths[key]
                self.files[paths[key]] = f"{template}\n".encode()
                self.added.append(template)
        document |= {key: value for key, value in memory.settings.items() if value}
        self.added.append(document)
        text = _HEADING + to_yaml({**document, "cases": entries})
        self.files[shown(project.fixtures / f"{name}.yaml", project.root)] = text.encode()


def _name_from_text(prompt: LoggedPrompt) -> str:
    """`You are a support agent for Acme.` gives `support-agent-for-acme`."""
    text = " ".join((*prompt.memory.system.pieces, *prompt.memory.user.pieces)).strip()
    first_clause = re.split(r"[.,:;!\n]", _OPENING.sub("", text))[0]
    return "-".join(slug(first_clause, 32).split("-")[:4]) or "logs"


def _row(suite: str, case_id: str, example: Example, output: Output) -> ReplayRow:
    return ReplayRow(
        case_id,
        output.text,
        suite,
        model=example.model or None,
        tool_calls=output.tool_calls,
        refusal=output.refusal,
        steps=example.steps,
    )
