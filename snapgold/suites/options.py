"""Every setting, with its type and default. The JSON Schema and the error messages come from these records."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from snapgold.checks.extract import Extractor
from snapgold.errors import SnapgoldError, suggest
from snapgold.scoring.normalise import READY_MADE, Mask
from snapgold.scoring.patterns import pattern
from snapgold.scoring.rules import DEFAULT_EMBEDDING_MODEL, Margin, Method, PathRule, Share

DEFAULT_SAMPLES, MOST_SAMPLES = 5, 15


def _doc(text: str) -> Meta:
    return Meta(description=text)


class MaskSetting(Struct, frozen=True, forbid_unknown_fields=True):
    regex: str
    replacement: str | None = None


class EndpointSettings(Struct, frozen=True, forbid_unknown_fields=True):
    body: Annotated[Any, _doc("The JSON to POST. Its strings are templates.")] = None
    answer: Annotated[str, _doc("The JSONPath of the output in the reply. The default is the whole reply.")] = ""
    headers: Annotated[dict[str, str], _doc("${NAME} is read from the environment.")] = {}


class Options(Struct, frozen=True, forbid_unknown_fields=True):
    """What the settings file, a suite and a case's `options` can each set."""

    system: Annotated[str, _doc("The file that holds the system prompt.")] = ""
    system_text: Annotated[str, _doc("The system prompt, inline.")] = ""
    prompt: Annotated[str, _doc("The file that holds the user turn, or a .prompty, .prompt or .prompt.yml file.")] = ""
    prompt_text: Annotated[str, _doc("The user turn, inline. The default is {{ input }}.")] = ""
    case_id: Annotated[str, _doc("A template for the ids of cases that have none, such as {{ task_id }}.")] = ""
    provider: Annotated[
        str,
        _doc(
            "Such as anthropic:MODEL, openai:MODEL, gemini:MODEL, bedrock:MODEL, python:MODULE:FUNCTION, "
            "exec:COMMAND, replay:FILE, a URL or a name."
        ),
    ] = ""
    params: Annotated[dict[str, Any], _doc("Sent to the provider as given.")] = {}
    endpoint: Annotated[EndpointSettings, _doc("How to ask a provider that is a URL.")] = EndpointSettings()
    tools: Annotated[str | list[dict[str, Any]], _doc("Tool definitions, or the file that holds them.")] = []
    tool_results: Annotated[
        dict[str, Any], _doc("By tool: its result, or python:MODULE:FUNCTION. With it, snapgold runs the tool loop.")
    ] = {}
    max_steps: Annotated[int, Meta(ge=1, le=1000), _doc("The most model turns in one tool loop.")] = 10
    output_schema: Annotated[str | dict[str, Any], _doc("The JSON Schema of the reply, or its file.")] = ""
    strict_schema: Annotated[bool, _doc("Makes OpenAI hold the reply to output_schema, as Anthropic always does.")] = (
        False
    )
    attachments: Annotated[
        tuple[str, ...], _doc("Images and PDFs of the project, sent with the last user turn. Each is a template.")
    ] = ()
    cache_system: Annotated[bool, _doc("Marks the system prompt for Anthropic's prompt caching.")] = False
    depends_on: Annotated[tuple[str, ...], _doc("Globs of files that count towards the prompt hash.")] = ()
    capture: Annotated[bool, _doc("Watches the model calls of a python: or exec: provider.")] = False
    timeout: Annotated[float, Meta(gt=0, le=86_400), _doc("Seconds to wait for one reply or one python check.")] = 120.0

    compare: Annotated[Method, _doc("How an output is compared with its golden.")] = "auto"
    tolerance: Annotated[Share | Literal["auto"] | None, _doc("The least similarity that passes, or auto.")] = None
    samples: Annotated[
        Annotated[int, Meta(ge=1, le=MOST_SAMPLES)] | None,
        _doc("Outputs to store for each case. The default is 5, or 1 with a number for tolerance or compare: exact."),
    ] = None
    ignore: Annotated[tuple[str, ...], _doc("JSONPaths left out of the comparison.")] = ()
    unordered: Annotated[
        bool | tuple[str, ...], _doc("JSONPaths of lists whose order is ignored, or true for all.")
    ] = False
    numeric_tolerance: Annotated[Margin, _doc("How far a JSON number may move.")] = 0.0
    paths: Annotated[dict[str, PathRule], _doc("Overrides by JSONPath.")] = {}
    masks: Annotated[
        tuple[str | MaskSetting, ...], _doc("Hidden when comparing: uuid, date, time, email or {regex}.")
    ] = ()
    redact: Annotated[
        tuple[str | MaskSetting, ...], _doc("Replaced before anything is stored; written like masks.")
    ] = ()
    embedding_model: Annotated[str, _doc("For compare: semantic. A Hugging Face name or a folder.")] = (
        DEFAULT_EMBEDDING_MODEL
    )

    extract: Annotated[dict[str, Extractor], _doc("Named fields, for checks and for compare: fields.")] = {}
    judge: Annotated[str, _doc("The provider that grades judge checks, and settles an unclear meaning.")] = ""
    passes: Annotated[str, _doc("Such as '4 of 5': call five times, and four outputs must meet the checks.")] = "1 of 1"
    retries: Annotated[int, Meta(ge=0, le=20), _doc("How many more times a failing case is called.")] = 0


class NamedProvider(Struct, frozen=True, forbid_unknown_fields=True):
    provider: str
    base_url: str | None = None
    api_key_env: str | None = None
    params: dict[str, Any] = {}
    api_key_header: str | None = None


class Price(Struct, frozen=True, forbid_unknown_fields=True):
    """US dollars for a million tokens."""

    input: Margin
    output: Margin
    cache_read: Margin | None = None
    cache_write: Margin | None = None


class Settings(Options, frozen=True):
    """The settings file: defaults for every suite, and what holds for a whole run."""

    prompts_dir: str = "prompts"
    fixtures_dir: str = "fixtures"
    goldens_dir: str = "goldens"
    concurrency: Annotated[int, Meta(ge=1, le=1024)] = 8
    max_attempts: Annotated[int, Meta(ge=1, le=20)] = 4
    false_alarm_rate: Annotated[float, Meta(ge=0.0001, le=0.5)] = 0.01
    history_runs: Annotated[int, Meta(ge=0)] = 200
    providers: dict[str, NamedProvider] = {}
    prices: dict[str, Price] = {}
    plugins: tuple[str, ...] = ()


def read_masks(entries: tuple[str | MaskSetting, ...], replacement: str | None = None) -> tuple[Mask, ...]:
    """Reads `masks` or `redact`. A single word names a ready-made mask, and any other text is a regex."""
    masks = []
    for entry in entries:
        if isinstance(entry, MaskSetting):
            masks.append(
                Mask(entry.regex, (replacement or "<masked>") if entry.replacement is None else entry.replacement)
            )
        elif entry.lower() in READY_MADE:
            masks.append(Mask(READY_MADE[entry.lower()], replacement or f"<{entry.lower()}>"))
        elif entry.isalpha():
            raise SnapgoldError(
                f"no mask is called `{entry}`. {suggest(entry, READY_MADE)} Or write {{regex: {entry}}}."
            )
        else:
            masks.append(Mask(entry, replacement or "<masked>"))
        pattern(masks[-1].regex)
    return tuple(masks)


def read_passes(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"\s*(\d{1,3})\s*(?:of|/)\s*(\d{1,3})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise SnapgoldError(f"`passes` cannot be `{text}`. Write it like `4 of 5`.")
    return int(match[1]), int(match[2])
