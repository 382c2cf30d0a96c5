"""The thin client of the Gaugeblock scoring service."""

from gaugeblock.async_client import AsyncClient
from gaugeblock.client import Client
from gaugeblock.errors import (
    GaugeblockError,
    InvalidSubmission,
    NoRoom,
    TlsError,
    Unauthorized,
    Unavailable,
    UnknownJob,
)
from gaugeblock.jobs import Job
from gaugeblock.kinds.design.submission import DesignSubmission
from gaugeblock.kinds.part.submission import PartSubmission
from gaugeblock.references import Reference
from gaugeblock.results import Check, Result, Timing
from gaugeblock.submissions import CadSubmission, RoundtripSubmission, ShapeSubmission, Submission
from gaugeblock.tasks.specs import PlateSpec
from gaugeblock.version import __version__

__all__ = [
    "AsyncClient",
    "CadSubmission",
    "Check",
    "Client",
    "DesignSubmission",
    "GaugeblockError",
    "InvalidSubmission",
    "Job",
    "NoRoom",
    "PartSubmission",
    "PlateSpec",
    "Reference",
    "Result",
    "RoundtripSubmission",
    "ShapeSubmission",
    "Submission",
    "Timing",
    "TlsError",
    "Unauthorized",
    "Unavailable",
    "UnknownJob",
    "__version__",
]
