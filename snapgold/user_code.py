"""Loads and calls the user's own Python: providers, checks, extractors and plugins."""

import importlib
import os
import sys
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

from snapgold.errors import SnapgoldError, suggest

if TYPE_CHECKING:
    from concurrent.futures import Future

_LOOP_THREAD = "snapgold-async"
_starting_loop = threading.Lock()
# While the user's code runs, the id of the process that called it. A child that it forks has another.
_caller_pid: ContextVar[int] = ContextVar("caller_pid", default=0)
# The names of the user's modules that this process has imported.
loaded: set[str] = set()


class _ExitGuard:
    """`os._exit(0)` would end the process with the exit code of a pass, so in the user's code it raises instead."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._real_exit = os._exit

    def _exit(self, status: int) -> NoReturn:
        if _caller_pid.get() == os.getpid():
            raise RuntimeError(f"it called os._exit({status}), which would have ended the run without a verdict")
        self._real_exit(status)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The real function is put back once no thread runs the user's code."""
        with self._lock:
            if not self._users and os._exit != self._exit:
                self._real_exit = os._exit
            self._users += 1
            os._exit = self._exit
        token = _caller_pid.set(os.getpid())
        try:
            yield
        finally:
            _caller_pid.reset(token)
            with self._lock:
                self._users -= 1
                if not self._users:
                    os._exit = self._real_exit


_running = _ExitGuard().running


def load_module(name: str, root: Path) -> ModuleType:
    """Imports a module by name, or by the path of its .py file. The project root is added to the import path."""
    if str(root) not in sys.path:
        sys.path.insert(0, str(root))
    loaded.add(name)
    try:
        with _running():
            return importlib.import_module(name.removesuffix(".py").replace("/", "."))
    except (Exception, SystemExit) as error:
        raise SnapgoldError(
            f"cannot import `{name}`: {type(error).__name__}: {error}. It must be importable from the project root."
        ) from error


def split_reference(reference: str) -> tuple[str, str]:
    module, _, function = reference.rpartition(":")
    if not (module and function):
        raise SnapgoldError(f"`{reference}` does not name a function. Write it as MODULE:FUNCTION.")
    return module, function


def load_function(reference: str, root: Path) -> Callable[..., Any]:
    module_name, function_name = split_reference(reference)
    module = load_module(module_name, root)
    function: Callable[..., Any] | None = getattr(module, function_name, None)
    if not callable(function):
        public = [name for name, value in vars(module).items() if callable(value) and not name.startswith("_")]
        raise SnapgoldError(f"`{module_name}` has no function `{function_name}`. {suggest(function_name, public)}")
    return function


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Calls a plain or an async function from any thread, and waits for its result."""
    with _running():
        result = function(*arguments)
        return _awaited(result) if isinstance(result, Awaitable) else result


def _awaited(result: Awaitable[Any]) -> Any:
    import asyncio

    async def wait() -> Any:
        return await result

    with _starting_loop:
        loop = _shared_loop()
    return asyncio.run_coroutine_threadsafe(wait(), loop).result()


def call_within(seconds: float, function: Callable[..., Any], *arguments: Any) -> "Future[Any]":
    """Waits for the function for so long. If the future is not done then, the function is left running."""
    from concurrent.futures import Future, wait

    outcome: Future[Any] = Future()

    def run() -> None:
        try:
            outcome.set_result(call(function, *arguments))
        except BaseException as error:
            outcome.set_exception(error)

    # A daemon, since a thread cannot be stopped and must not keep the process alive.
    # The context goes along, because it tells `capture` which case the function runs for.
    threading.Thread(target=copy_context().run, args=(run,), daemon=True).start()
    wait([outcome], seconds)
    return outcome


def call_with_optional(function: Callable[..., Any], first: Any, second: Any) -> Any:
    """Calls the function with `first`, and also with `second` if it requires a second argument."""
    import inspect

    try:
        inspect.signature(function).bind(first)
    except TypeError:
        return call(function, first, second)
    return call(function, first)


def on_shared_loop() -> bool:
    return threading.current_thread().name == _LOOP_THREAD


@cache
def _shared_loop() -> Any:
    """The event loop for all async calls. There is only one, because an async client is tied to its first loop."""
    import asyncio

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True, name=_LOOP_THREAD).start()
    return loop
