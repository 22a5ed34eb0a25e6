"""Tells which case a model call belongs to, while several cases run at once in one process."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Literal
from weakref import WeakKeyDictionary

from snapgold.capture.exchange import Exchange
from snapgold.capture.recorder import Recorder

# Async tasks inherit this by themselves. False marks work that belongs to no case, and None work that nobody marked.
_owner: ContextVar[Recorder | Literal[False] | None] = ContextVar("snapgold_capture", default=None)
# A new thread inherits no context, so the case that started it is kept here.
_started_by: WeakKeyDictionary[threading.Thread, Recorder] = WeakKeyDictionary()
# Recorders of cases that run with nothing beside them, and so own every call of the process.
_running_alone: list[Recorder] = []


@contextmanager
def owned_by(recorder: Recorder | None) -> Iterator[None]:
    """The calls made inside go to `recorder`, or nowhere."""
    token = _owner.set(recorder or False)
    try:
        yield
    finally:
        _owner.reset(token)


@contextmanager
def running_alone(recorder: Recorder) -> Iterator[None]:
    _running_alone.append(recorder)
    try:
        yield
    finally:
        _running_alone.remove(recorder)


def recorder_for_call() -> Recorder | None:
    """The recorder of the case that is making a call right here."""
    if _owner.get() is False:
        return None
    recorder = _inherited()
    if _running_alone and not (recorder and recorder.refusal):
        return _running_alone[-1]
    if recorder and _owner.get() is None:
        recorder.threads.add(threading.current_thread())
    return recorder


def poll_for_call(url: str) -> Exchange | None:
    """The call in the background that a GET right here asks about. Any other GET is no sign of a case's thread."""
    if _owner.get() is False:
        return None
    recorder = _running_alone[-1] if _running_alone else _inherited()
    return recorder.poll(url) if recorder else None


def _inherited() -> Recorder | None:
    owner = _owner.get()
    return _started_by.get(threading.current_thread()) if owner is None else owner or None


def noting_who_starts(start: Callable[..., None]) -> Callable[..., None]:
    """Wraps `Thread.start`."""

    def noted_start(thread: threading.Thread) -> None:
        # snapgold's own event loop serves every case, whichever of them happened to start it.
        if (recorder := _inherited()) and not thread.name.startswith("snapgold-"):
            _started_by[thread] = recorder
        start(thread)

    return noted_start


def noting_who_submits(submit: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps `ThreadPoolExecutor.submit`. Cases may share a pool, so each job carries its own case."""

    def noted_submit(pool: Any, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        recorder = _inherited() or (_running_alone[-1] if _running_alone else None)

        def job(*arguments: Any, **keywords: Any) -> Any:
            with owned_by(recorder):
                return function(*arguments, **keywords)

        return submit(pool, job, *arguments, **keywords)

    return noted_submit
