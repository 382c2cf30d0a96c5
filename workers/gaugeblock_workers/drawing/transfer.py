"""A scene's parts as JSON, with their bytes beside it, on the way to an inspector."""

import json
from typing import Any

from gaugeblock_workers.drawing import scene


def packed(value: object) -> tuple[bytes, str]:
    data = bytearray()

    def plain(item: object) -> dict[str, Any]:
        if not isinstance(item, bytes):
            return {"type": type(item).__name__, **vars(item)}
        data.extend(item)
        return {"start": len(data) - len(item), "end": len(data)}

    description = json.dumps(value, default=plain)
    return bytes(data), description


def unpacked(data: bytes, description: str) -> Any:
    def restored(fields: dict[str, Any]) -> object:
        if "type" in fields:
            return getattr(scene, fields.pop("type"))(**fields)
        return data[fields["start"] : fields["end"]]

    return json.loads(description, object_hook=restored)
