"""Provider specs, such as `openai:MODEL`, into providers. Each is imported on first use."""

from collections.abc import Callable
from importlib import import_module
from typing import NamedTuple

from snapgold.errors import SnapgoldError, nearest, suggest
from snapgold.providers.base import Provider, Target
from snapgold.suites.project import SETTINGS_FILE, Project

_SCHEMES: dict[str, Callable[[], type[Provider]]] = {}


class Spec(NamedTuple):
    scheme: str
    kind: type[Provider]
    target: Target


def register_provider(scheme: str, provider: type[Provider] | str) -> None:
    """Makes `scheme:ARGUMENT` usable as a provider. `provider` is a class, or `module:Class` to import when used."""

    def load() -> type[Provider]:
        if not isinstance(provider, str):
            return provider
        module, _, name = provider.partition(":")
        kind: type[Provider] = getattr(import_module(module), name)
        return kind

    _SCHEMES[scheme] = load


register_provider("anthropic", "snapgold.providers.anthropic:AnthropicProvider")
register_provider("openai", "snapgold.providers.openai:OpenAIProvider")
register_provider("openai-responses", "snapgold.providers.openai:ResponsesProvider")
register_provider("gemini", "snapgold.providers.gemini:GeminiProvider")
register_provider("gemini-vertex", "snapgold.providers.gemini:GeminiOnVertex")
register_provider("bedrock", "snapgold.providers.bedrock:BedrockProvider")
register_provider("anthropic-bedrock", "snapgold.providers.anthropic_clouds:ClaudeOnBedrock")
register_provider("anthropic-vertex", "snapgold.providers.anthropic_clouds:ClaudeOnVertex")
register_provider("python", "snapgold.providers.code:PythonProvider")
register_provider("exec", "snapgold.providers.code:ExecProvider")
register_provider("http", "snapgold.providers.application:ApplicationProvider")
register_provider("https", "snapgold.providers.application:ApplicationProvider")
register_provider("replay", "snapgold.providers.replay:ReplayProvider")
register_provider("echo", "snapgold.providers.echo:EchoProvider")


def read_spec(spec: str, project: Project) -> Spec:
    """Checks the spec's form. Needs no key, opens nothing and runs none of the user's code."""
    if not spec:
        raise SnapgoldError("no provider is set. Add one, such as `provider: anthropic:claude-haiku-5-5`.")
    name, at_sign, model = spec.partition("@")
    if at_sign and model and name in project.settings.providers and spec not in project.settings.providers:
        scheme, kind, target = read_spec(name, project)
        return Spec(scheme, kind, target._replace(argument=model))
    named = project.settings.providers.get(spec)
    scheme, colon, argument = (named.provider if named else spec).partition(":")
    scheme, argument = scheme.strip(), argument.strip()
    if scheme.lower() in ("http", "https"):
        scheme, argument = scheme.lower(), f"{scheme}:{argument}"
    if not colon and scheme not in _SCHEMES:
        match = nearest(spec, project.settings.providers)
        hint = (
            f"Did you mean `{match}`?"
            if match
            else f"Write it like anthropic:{scheme}, or define it in {SETTINGS_FILE}."
        )
        raise SnapgoldError(f"unknown provider `{scheme}`. {hint}")
    if scheme not in _SCHEMES:
        raise SnapgoldError(f"unknown kind of provider `{scheme}`. {suggest(scheme, _SCHEMES)}")
    if not argument and scheme != "echo":
        raise SnapgoldError(f"the provider `{scheme}` needs more after a colon, as in {scheme}:NAME.")
    target = Target(argument, project.root)
    if named:
        target = Target(argument, project.root, named.base_url, named.api_key_env, named.api_key_header)
    return Spec(scheme, _SCHEMES[scheme](), target)


def with_model(spec: str, model: str, project: Project) -> str:
    """The spec of another model on the same server. For a provider that the settings name, that is `NAME@MODEL`."""
    for name in (spec, spec.partition("@")[0]):
        if name in project.settings.providers:
            return f"{name}@{model}"
    return f"{read_spec(spec, project).scheme}:{model}"
