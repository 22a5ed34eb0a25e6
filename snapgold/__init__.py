"""Snapshot testing for LLM prompts. docs/python.md describes these names; nothing else is public.

PYTEST_DONT_REWRITE
"""

__version__ = "0.2.0"

# Each name is imported on first use, so that the command and the pytest plugin start at once.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from snapgold.api import Comparison, approve, check, compare
    from snapgold.checks.base import Check, Subject
    from snapgold.checks.registry import register_check
    from snapgold.errors import ProviderError, SnapgoldError
    from snapgold.providers.base import Call, Provider
    from snapgold.providers.registry import register_provider
    from snapgold.records import Output, Reply, Step, ToolCall, Usage
    from snapgold.run import Run
else:

    def __getattr__(name):
        from importlib import import_module

        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"snapgold.{module}"), name)
        raise AttributeError(f"module 'snapgold' has no attribute {name!r}")


_HOMES = {
    "api": ("Comparison", "approve", "check", "compare"),
    "checks.base": ("Check", "Subject"),
    "checks.registry": ("register_check",),
    "errors": ("ProviderError", "SnapgoldError"),
    "providers.base": ("Call", "Provider"),
    "providers.registry": ("register_provider",),
    "records": ("Output", "Reply", "Step", "ToolCall", "Usage"),
    "run": ("Run",),
}

__all__ = [
    "Call",
    "Check",
    "Comparison",
    "Output",
    "Provider",
    "ProviderError",
    "Reply",
    "Run",
    "SnapgoldError",
    "Step",
    "Subject",
    "ToolCall",
    "Usage",
    "approve",
    "check",
    "compare",
    "register_check",
    "register_provider",
]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
