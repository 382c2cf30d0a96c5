"""Where each released module and name is now."""

# A package stands for all that is in it. The first match counts.
MODULES = {
    **{
        f"gaugeblock_service.evaluation.{name}": f"gaugeblock.kinds.plate.{name}"
        for name in ("measured", "patterns")
    },
    **{
        f"gaugeblock_evaluation.{name}": f"gaugeblock.kinds.plate.{name}" for name in ("measured", "patterns")
    },
    "gaugeblock_service.evaluation": "gaugeblock_evaluation",
    "gaugeblock_service.validation": "gaugeblock_evaluation.validation",
    **{
        f"gaugeblock_workers.sandbox.{name}": f"gaugeblock_workers.kernel.{name}"
        for name in ("allocator", "dialects", "inspector", "program", "tuning")
    },
}

# For each module, its old names: to a new name there, or to "module:name".
NAMES = {
    "gaugeblock_evaluation.answers": {"shape_rules": "recorded_rules"},
    "gaugeblock_evaluation.ranking": {"HEADLINE_TIERS": "gaugeblock.kinds.plate.feedback:HEADLINE_TIERS"},
    "gaugeblock_service.dispatcher": {"Admission": "Batch"},
    "gaugeblock_service.intake": {"Asker": "Item", "Order": "PendingItem"},
    "gaugeblock_service.queues.base": {"Ticket": "QueuedJob", "Delivery": "JobResult"},
    "gaugeblock_workers.broker": {"ParcelJob": "ChunkJob"},
    "gaugeblock_workers.jobs": {
        "PlateJob": "gaugeblock_workers.plate.scoring:PlateJob",
        "RoundtripJob": "gaugeblock_workers.roundtrip.scoring:RoundtripJob",
        "ShapeJob": "gaugeblock_workers.shape.scoring:ShapeJob",
        "load_job": "gaugeblock_workers.kinds:load_job",
    },
    "gaugeblock_workers.roundtrip": {
        "SCORER": "gaugeblock_workers.roundtrip.scoring:SCORER",
        "score": "gaugeblock_workers.roundtrip.scoring:score",
    },
    "gaugeblock_workers.rq_worker": {"WorkerOrders": "WorkerSettings"},
    "gaugeblock_workers.shape.scoring": {"ShapeScorer": "ShapeJudge"},
    "gaugeblock_workers.slot": {"CadSlot": "ProgramSlot", "RoundtripSlot": "TextSlot"},
}
