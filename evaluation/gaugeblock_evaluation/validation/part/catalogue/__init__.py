"""The reference parts, by name."""

from gaugeblock_evaluation.validation.part.catalogue import blocks, freeform, plates, turned

PARTS = {part.name: part for group in (plates, blocks, turned, freeform) for part in group.PARTS}
