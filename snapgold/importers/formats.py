"""Tells by its content which tool a source belongs to."""

from pathlib import Path

from snapgold.errors import SnapgoldError
from snapgold.importers import agentprobe, case_lists, github_models, golden_files, promptdrift
from snapgold.importers.draft import Draft, listed
from snapgold.importers.promptfoo import suites as promptfoo
from snapgold.importers.source_files import read_document
from snapgold.suites.prompt_files.loading import GITHUB_ENDINGS
from snapgold.suites.readers.text_file import shown

_CONFIGS = ("promptfooconfig.yaml", "promptfooconfig.yml", "promptfooconfig.json", "promptdrift.json")
_KNOWN = (
    "Give a promptfoo config, a promptdrift.json, a .prompt.yml, a folder of agentprobe scenarios, "
    "a folder with prompts/, fixtures/ and goldens/, or a list of cases. For logs of model calls, add --sample N."
)


def read_source(draft: Draft, path: Path) -> None:
    if path.is_dir():
        _read_folder(draft, path)
        return
    document, file = read_document(path, draft.root), shown(path, draft.root)
    keys = document.keys() if isinstance(document, dict) else set()
    if not document:
        raise SnapgoldError(f"{file} is empty. {_KNOWN}")
    has_rows = isinstance(document, list) or path.suffix.lower() in (".jsonl", ".ndjson")
    if has_rows or ("id" in keys and keys & {"checks", "assert"}):
        case_lists.convert(draft, listed(document), path)
        return
    _refuse_prompt_flags(draft)
    if path.name.lower().endswith(GITHUB_ENDINGS) or keys >= {"messages", "testData"}:
        github_models.convert(draft, document, path)
    elif keys & {"prompts", "providers", "tests"}:
        promptfoo.convert(draft, document, path)
    elif "cases" in keys and any(isinstance(case, dict) and "prompt" in case for case in listed(document["cases"])):
        promptdrift.convert(draft, document, file)
    elif "scenarios" in keys and (scenarios := agentprobe.scenario_files(path.parent)):
        agentprobe.convert(draft, scenarios, path)
    elif keys >= {"name", "input"}:
        agentprobe.convert(draft, [path])
    else:
        raise SnapgoldError(f"{file} is in no format that can be imported. {_KNOWN}")


def _read_folder(draft: Draft, folder: Path) -> None:
    _refuse_prompt_flags(draft)
    layouts = [folder, folder.parent] if folder.name in ("prompts", "fixtures", "goldens") else [folder]
    if config := next(filter(Path.is_file, (folder / name for name in _CONFIGS)), None):
        read_source(draft, config)
    elif layout := next(filter(golden_files.newest_prompts, layouts), None):
        golden_files.convert(draft, layout)
    elif scenarios := agentprobe.scenario_files(folder):
        agentprobe.convert(draft, scenarios)
    else:
        raise SnapgoldError(f"{shown(folder, draft.root)} holds nothing that can be imported. {_KNOWN}")


def _refuse_prompt_flags(draft: Draft) -> None:
    if draft.given.keys() & {"prompt", "system"}:
        raise SnapgoldError("--prompt and --system are for a list of cases, and this is not one. Leave them out.")
