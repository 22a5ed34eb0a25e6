"""Wraps the HTTP libraries under the vendors' clients, for as long as some case is being watched."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, wraps
from importlib import import_module
from typing import Any, NamedTuple

from snapgold.capture import attribution, in_aiohttp, in_httpx, in_urllib3, signatures
from snapgold.capture.recorder import Recorder


class _Hook(NamedTuple):
    owner: type
    name: str
    wrap: Callable[[Any], Any]


@cache
def _hooks() -> list[_Hook]:
    """The libraries are imported here, because the user's code may import them only once it runs."""
    hooks = [
        _Hook(threading.Thread, "start", attribution.noting_who_starts),
        _Hook(ThreadPoolExecutor, "submit", attribution.noting_who_submits),
    ]
    for name in ("httpx2", "httpx"):
        with suppress(ImportError):
            library = in_httpx.Library(import_module(name))
            hooks.append(_Hook(library.module.Client, "send", library.watching_send))
            hooks.append(_Hook(library.module.AsyncClient, "send", library.watching_async_send))
    with suppress(ImportError):
        hooks.append(_Hook(import_module("aiohttp").ClientSession, "_request", in_aiohttp.watching_request))
    with suppress(ImportError):
        hooks.append(_Hook(import_module("urllib3").HTTPConnectionPool, "urlopen", in_urllib3.watching_urlopen))
    with suppress(ImportError):
        hooks.append(_Hook(import_module("botocore.auth").SigV4Auth, "add_auth", signatures.noting_credentials))
    return hooks


class _Installation:
    """The first case to start puts the hooks in, and the last one to end takes them out."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._wrappers: list[tuple[_Hook, Any]] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._wrappers = [(hook, _install(hook)) for hook in _hooks()]
            self._users += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._users -= 1
            while self._wrappers and not self._users:
                _remove(*self._wrappers.pop())


def _install(hook: _Hook) -> Any:
    wrapper = _wrapper(hook, getattr(hook.owner, hook.name))
    setattr(hook.owner, hook.name, wrapper)
    return wrapper


@lru_cache(maxsize=32)
def _wrapper(hook: _Hook, original: Any) -> Any:
    return wraps(original)(hook.wrap(original))


def _remove(hook: _Hook, wrapper: Any) -> None:
    # If a tracer has wrapped it meanwhile, the tracer must keep working. Without a case, ours only passes calls on.
    if getattr(hook.owner, hook.name) is wrapper:
        setattr(hook.owner, hook.name, wrapper.__wrapped__)


_installation = _Installation()


@contextmanager
def watching(recorder: Recorder, alone: bool) -> Iterator[None]:
    """Records the model calls made inside. `alone` promises that nothing else in the process calls a model."""
    with _installation, attribution.owned_by(recorder):
        if alone:
            with attribution.running_alone(recorder):
                yield
        else:
            yield
