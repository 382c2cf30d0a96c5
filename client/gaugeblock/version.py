"""The release. Queue names and fingerprints hold it."""

__version__ = "0.3.0"
