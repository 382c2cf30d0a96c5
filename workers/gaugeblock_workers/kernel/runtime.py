"""What the builder loads, and the roles that its forks may take."""

import importlib.util
import sys
from collections.abc import Callable
from importlib.metadata import version

from gaugeblock_workers.kernel import tuning
from gaugeblock_workers.sandbox.channel import Channel

VERSIONS = tuning.load_kernel()
if importlib.util.find_spec("build123d"):
    VERSIONS["build123d"] = version("build123d")
# It belongs to a branch. Forks of this builder fail to import it, whether or not it is installed.
sys.modules["build123d"] = None  # type: ignore[assignment]

# Only now, since these import the kernel and tuning must come first.
from gaugeblock_workers.kernel import inspector, program  # noqa: E402
from gaugeblock_workers.kernel.plain import runner  # noqa: E402

# Most inspectors need these. Loaded here, they are loaded once, and their memory is shared.
for _library in ("scipy.sparse.csgraph", "scipy.spatial"):
    importlib.import_module(_library)

ROLES: dict[str, Callable[..., Callable[[Channel], None]]] = {
    "program": program.prepare,
    "inspector": inspector.prepare,
}
# The guard was audited against these versions alone.
if VERSIONS["cadquery"] in tuning.CHECKED_VERSIONS:
    ROLES["plain"] = runner.prepare
freeze = tuning.freeze
