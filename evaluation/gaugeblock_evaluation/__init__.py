"""From files of answers to rankings and reports, and the proofs of the scorers. It uses any scorer."""

import gaugeblock_moved

gaugeblock_moved.install()
