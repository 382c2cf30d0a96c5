"""Scoring. Jailed processes load this package too, so it imports nothing of the client."""

import gaugeblock_moved

gaugeblock_moved.install()
