"""One suite for each prompt with each provider."""

from itertools import product
from pathlib import Path
from typing import Any

from snapgold.importers.draft import Draft, DraftPrompt, DraftSuite, numbered_apart
from snapgold.importers.promptfoo.cases import read_cases
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.promptfoo.prompts import Prompt, read_prompts
from snapgold.importers.promptfoo.providers import Model, read_providers
from snapgold.text import slug

_KEYS = ("description", "prompts", "providers", "targets", "tests", "scenarios", "defaultTest", "assertionTemplates")
_WITHOUT_EFFECT = ("$schema", "outputPath", "sharing", "tags", "metadata", "writeLatestResults", "definitions")


def convert(draft: Draft, document: dict[str, Any], path: Path) -> None:
    config = Config(draft, path, document)
    draft.drop_other_keys(config.place, document, (*_KEYS, *_WITHOUT_EFFECT))
    prompts = read_prompts(config)
    if not prompts:
        return
    models = _models(config)
    by_prompt = read_cases(config, prompts)
    shared = {"description": str(document["description"])} if document.get("description") else {}
    judge = _judge(draft, models, [case for cases in by_prompt for case in cases])

    base = draft.name("promptfoo")
    kept = [(*named, cases) for named, cases in zip(_named(prompts, draft), by_prompt, strict=True) if cases]
    for (prompt, prompt_name, cases), (model, model_name) in product(kept, _named(models, draft)):
        settings = {**shared, **_templates(prompt, base + prompt_name), "provider": model.spec}
        optional = {"params": model.params, "tools": model.tools, "judge": judge}
        settings |= {key: value for key, value in optional.items() if value}
        if model.spec == "echo" and len(prompt.templates) > 1:
            draft.drop(config.place, "`echo` answers with the last user turn, and not with the whole list of messages")
        own = [{**case, "messages": prompt.earlier_turns} for case in cases] if prompt.earlier_turns else cases
        draft.suites.append(DraftSuite(base + prompt_name + model_name, settings, own))


def _models(config: Config) -> list[Model]:
    draft = config.draft
    already_dropped = dict(draft.dropped)
    models = read_providers(config)
    if "provider" in draft.given or not models:
        spec = draft.provider()
        if len(models) == 1 and models[0].spec.partition(":")[0] == spec.partition(":")[0]:
            return [models[0]._replace(spec=spec)]
        draft.dropped = already_dropped
        draft.note(f"{spec} takes the place of the config's providers and their params")
        return [Model("", spec, {}, next((model.tools for model in models if model.tools), []))]
    if any(model.spec.startswith("openai:") and "temperature" not in model.params for model in models):
        draft.note("promptfoo adds `temperature: 0` for most OpenAI models; snapgold sends only what is in `params`")
    return models


def _named(items: list[Any], draft: Draft) -> list[tuple[Any, str]]:
    """Each with what it adds to a suite's name: nothing, if it is the only one."""
    names = numbered_apart([f"-{slug(draft.scrubbed(item.label))}" for item in items]) if len(items) > 1 else [""]
    return list(zip(items, names, strict=True))


def _templates(prompt: Prompt, name: str) -> dict[str, Any]:
    if prompt.file is None:
        return {f"{key}_text": text for key, text in prompt.parts.items()}
    return {
        key: DraftPrompt(f"{name}-system.md" if key == "system" else f"{name}.md", text, prompt.file)
        for key, text in prompt.parts.items()
    }


def _judge(draft: Draft, models: list[Model], cases: list[dict[str, Any]]) -> str | None:
    rubrics = [check for case in cases for check in case.get("checks", ()) if "judge" in check]
    if rubrics and "judge" in draft.given:
        for check in rubrics:
            check.pop("provider", None)
        return draft.given["judge"]
    if all("provider" in check for check in rubrics):
        return None
    spec = next((model.spec for model in models if model.spec != "echo"), None)
    spec = spec or draft.ask("judge", "Which provider grades the rubrics?")
    draft.note(f"the config names no grader, so {spec} grades the rubrics; `judge` in the suite sets another")
    return spec
