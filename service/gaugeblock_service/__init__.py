"""The scoring service. Needs the `service` extra."""

from typing import TYPE_CHECKING, Any

import gaugeblock_moved

if TYPE_CHECKING:
    from gaugeblock_service.local import LocalScorer

__all__ = ["LocalScorer"]

gaugeblock_moved.install()

INSTALL_HINT = """\
this needs Gaugeblock's service extra, and only the client is installed.
From a checkout:  pip install '.[service]'
From git:         pip install 'gaugeblock[service] @ git+URL'\
"""


def __getattr__(name: str) -> Any:
    # Lazy, so that the command can start without the extra and say how to install it.
    if name != "LocalScorer":
        raise AttributeError(name)
    try:
        from gaugeblock_service.local import LocalScorer
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(f"{error}: {INSTALL_HINT}", name=error.name) from error
    return LocalScorer
