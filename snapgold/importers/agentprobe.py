"""agentprobe: a folder of scenarios, and the outputs in baseline.json."""

import re
from pathlib import Path
from typing import Any

from snapgold.importers.draft import Draft, DraftSuite, new_case, one_or_all, texts, usable
from snapgold.importers.source_files import YAML, as_object, read_document, required, required_id
from snapgold.suites.readers.text_file import shown
from snapgold.text import nfc, sha256

_DEFAULT_MAX_TOKENS = 1024


def scenario_files(folder: Path) -> list[Path]:
    folder = folder / "scenarios" if (folder / "scenarios").is_dir() else folder
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in YAML)


def convert(draft: Draft, files: list[Path], baseline: Path | None = None) -> None:
    cases = [_case(draft, path) for path in files]
    folder = files[0].parent
    beside = (each / "baseline.json" for each in (folder, folder.parent))
    baseline = baseline or next(filter(Path.is_file, beside), None)
    suite = DraftSuite(draft.name("agentprobe"), {}, cases)
    if baseline:
        _add_goldens(draft, suite, baseline)
    else:
        draft.note("there is no baseline.json in or beside the scenarios' folder, so there are no goldens")
    api = (
        "anthropic"
        if suite.model.startswith("claude")
        else "openai"
        if re.match(r"gpt(?!-oss)|o\d", suite.model)
        else ""
    )
    suite.settings["provider"] = draft.provider(api and f"{api}:{suite.model}")
    draft.suites.append(suite)


def _case(draft: Draft, path: Path) -> dict[str, Any]:
    file = shown(path, draft.root)
    scenario = as_object(read_document(path, draft.root), file, "a scenario")
    draft.drop_other_keys(file, scenario, ("name", "input", "expected_contains", "max_tokens", "metadata"))
    checks = []
    if scenario.get("expected_contains") not in (None, []):
        with draft.carrying(file, "`expected_contains`"):
            checks.append(usable({"contains": one_or_all(texts(scenario["expected_contains"])), "ignore_case": True}))
    case = new_case(required_id(scenario, "name", file), {"input": required(scenario, "input", file)}, checks)
    return {**case, "options": {"params": {"max_tokens": scenario.get("max_tokens") or _DEFAULT_MAX_TOKENS}}}


def _add_goldens(draft: Draft, suite: DraftSuite, path: Path) -> None:
    file = shown(path, draft.root)
    baseline = as_object(read_document(path, draft.root), file, "a baseline")
    suite.model = str(baseline.get("model") or "")
    inputs = {case["id"]: case["input"] for case in suite.cases}
    for name, entry in as_object(baseline.get("scenarios"), file, "`scenarios`").items():
        entry, case_id = as_object(entry, file, f"`{name}`"), nfc(name.strip())
        output = entry.get("raw_output")
        if case_id not in inputs:
            draft.drop(file, f"the output of `{name}` is left out: no scenario has that name")
        elif not isinstance(output, str) or not output.strip():
            draft.drop(file, f"the output of `{name}` is left out: it is empty")
        else:
            suite.goldens[case_id] = output
            recorded_for = as_object(entry.get("metrics"), file, "`metrics`").get("prompt_hash")
            if recorded_for and not sha256(inputs[case_id]).startswith(str(recorded_for)):
                draft.note(f"the baseline of `{name}` was recorded for another input; `update --fresh` replaces it")
