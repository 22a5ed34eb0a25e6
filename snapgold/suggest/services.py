"""What checks and extractors get while proposals are made, which run none of the user's code and make no call."""

from typing import NoReturn

from snapgold.checks.base import NotMeasured
from snapgold.records import Request


class _NoServices:
    def function(self, reference: str) -> NoReturn:
        raise NotMeasured

    def ask(self, provider: str | None, request: Request) -> NoReturn:
        raise NotMeasured


NO_SERVICES = _NoServices()
