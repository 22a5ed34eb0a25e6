"""promptfoo's tests, as the cases of each prompt."""

import re
from contextlib import suppress
from typing import Any

from snapgold.importers.draft import Unsupported, new_case
from snapgold.importers.promptfoo.assertions import read_checks
from snapgold.importers.promptfoo.config import Config
from snapgold.importers.promptfoo.prompts import Prompt
from snapgold.importers.promptfoo.providers import read_provider
from snapgold.importers.promptfoo.tests import Test, read_tests

_LIKE_EXPECTED = re.compile("_?expected", re.IGNORECASE)
_BLIND_TO_CONTENT = {"max_latency", "max_cost"}

CaseRows = list[dict[str, Any]]


def read_cases(config: Config, prompts: list[Prompt]) -> list[CaseRows]:
    """For each prompt, the tests for which snapgold would send what promptfoo does."""
    templates = [template for prompt in prompts for template in prompt.templates]
    tests = read_tests(config, {name for template in templates for name in config.variables_in(template)})
    cases: list[CaseRows] = [[] for _ in prompts]
    left_out: list[list[tuple[Test, str]]] = [[] for _ in prompts]
    for test in tests:
        # Where one set of variables serves all prompts, the suites can share their cases.
        shared = None
        with suppress(Unsupported):
            shared = config.fitted(templates, test.variables)
        for prompt, own, lost in zip(prompts, cases, left_out, strict=True):
            try:
                own.append(_case(config, test, shared or config.fitted(prompt.templates, test.variables)))
            except Unsupported as reason:
                lost.append((test, str(reason)))
    for prompt, own, lost in zip(prompts, cases, left_out, strict=True):
        if lost and not own:
            config.draft.drop(prompt.place, f"a prompt is left out: {lost[0][1]}")
        for test, why in lost if own else ():
            of_prompt = f" for the prompt at {prompt.place}" if len(prompts) > 1 else ""
            config.draft.drop(test.place, f"this test is left out{of_prompt}: {why}")
    return cases


def _case(config: Config, test: Test, variables: dict[str, Any]) -> dict[str, Any]:
    draft = config.draft
    drops_before = draft.drops
    checks = [
        check
        for part in test.asserting
        for check in read_checks(config, part.given.get("assert"), test.variables, part.place)
    ]
    lost_its_content_checks = draft.drops > drops_before and all(check.keys() & _BLIND_TO_CONTENT for check in checks)
    for check in checks:
        if "judge" in check and "provider" not in check and test.options.get("provider"):
            with draft.carrying(test.place, "the grader"):
                check["provider"] = read_provider(config, test.options["provider"], test.place).spec
    for name in filter(_LIKE_EXPECTED.match, variables):
        if name.startswith("_") or not checks:
            draft.note(f"`{name}` is a variable and checks nothing. A column of assertions is `__expected`")
    case = new_case(test.name, variables, checks)
    return {**case, "options": {"compare": "auto"}} if checks and lost_its_content_checks else case
