"""Versions of the prompts inside captured code. The code stays as it is, and its requests are changed on their way."""

import json
from collections.abc import Callable

from msgspec import structs

from snapgold.capture.stages.rewriting import Rewrite
from snapgold.capture.stages.source import ProjectSource
from snapgold.capture.stages.stored import Stages, sentences_of
from snapgold.capture.stages.text import PLACEHOLDER, PROSE
from snapgold.engine.planned import PlannedCase
from snapgold.errors import Place
from snapgold.records import Templates
from snapgold.suites.variants import PromptPart, Version
from snapgold.text import to_json


def version_of_stages(stages: Stages) -> Version:
    """Each part is named `STAGE: NAME`."""
    version: Version = {}
    for stage, template in stages.items():
        version |= {PromptPart("template", f"{stage}: {part}"): template.get(part, "") for part in PROSE}
        version[PromptPart("output_schema", f"{stage}: ")] = template.get("output_schema", "")
        try:
            tools = json.loads(template.get("tools", "[]"))
        except ValueError:
            # A slot or a mask stands in it.
            continue
        for tool in tools:
            version[PromptPart("description", f"{stage}: {tool['name']}")] = tool.pop("description", "")
            version[PromptPart("tool", f"{stage}: {tool['name']}")] = to_json(tool)
    return version


def _template_in(version: Version, stage: str, today: Templates) -> Templates:
    own = {
        part._replace(name=name): text for part, text in version.items() if (name := _own_name(part, stage)) is not None
    }
    tools = [
        json.loads(text) | ({"description": about} if (about := own.get(PromptPart("description", part.name))) else {})
        for part, text in own.items()
        if part.kind == "tool" and text
    ]
    wanted = {part: own[PromptPart("template", part)] for part in PROSE} | {
        "output_schema": own[PromptPart("output_schema")]
    }
    has_same_tools = all(own.get(part) == text for part, text in _own_tools(today).items())
    wanted["tools"] = today.get("tools", "") if has_same_tools else to_json(tools)
    return {part: text for part, text in wanted.items() if text}


def _own_tools(template: Templates) -> Version:
    parts = version_of_stages({"": template}).items()
    return {part._replace(name=part.name[2:]): text for part, text in parts if part.kind in ("tool", "description")}


def _own_name(part: PromptPart, stage: str) -> str | None:
    of_stage, _, name = part.name.partition(": ")
    return name if of_stage == stage else None


class StageVersions:
    """`today` has the stages as the code sends them now."""

    def __init__(self, today: Stages, source: ProjectSource, version_with: Callable[[frozenset[int]], Version]) -> None:
        self._today, self._source, self._version_with = today, source, version_with

    def sendable(self, planned: PlannedCase, chosen: frozenset[int]) -> PlannedCase | None:
        """None if it leaves a user's turn empty, which the APIs refuse."""
        assert planned.capture
        version = self._version_with(chosen)
        rewrites = tuple(Rewrite(now, _template_in(version, stage, now)) for stage, now in self._today.items())
        if any("prompt" in now and not wanted.get("prompt", "").strip() for now, wanted in rewrites):
            return None
        capture = planned.capture._replace(rewrites=rewrites if any(now != wanted for now, wanted in rewrites) else ())
        # What is then sent says nothing about the code's own prompts.
        return structs.replace(planned, capture=capture, stages=None)

    def place_of(self, part: PromptPart, text: str, lines_above: int = 0) -> Place:
        """In the project's files, or else within its stage. Text that was removed is placed by what is left near it."""
        stage, _, name = part.name.partition(": ")
        lines = version_of_stages(self._today).get(part, "").split("\n")
        near = sorted(range(len(lines)), key=lambda at: abs(at - lines_above))[:3]
        beside = sorted(sentences_of(self._today[stage]))
        for each in (text, *(lines[at] for at in near)) if part.is_prose else ():
            if place := self._source.place_of(max(PLACEHOLDER.split(each)[::2], key=len), beside):
                return place
        return Place(
            f"the {name or 'output schema'} of {f'the stage {stage}' if stage else 'the code'}", lines_above + 1
        )
