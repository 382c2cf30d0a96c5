"""Arrays of vectors, and the bytes that carry arrays between inspectors."""

import io
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]


def dots(first: Floats, second: Floats) -> Floats:
    products: Floats = np.einsum("...d,...d->...", first, second)
    return products


def cross(first: Floats, second: Floats) -> Floats:
    """As `np.cross`, which is ten times slower for a few vectors."""
    after, before = [1, 2, 0], [2, 0, 1]
    return first[..., after] * second[..., before] - first[..., before] * second[..., after]


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dots(vectors, vectors))


def units(vectors: Floats) -> Floats:
    return vectors / np.maximum(lengths(vectors), 1e-300)[..., None]


def across(axis: Floats) -> Floats:
    """Two unit vectors that make a right-handed frame with `axis` as its third."""
    first = units(cross(np.eye(3)[np.abs(axis).argmin()], axis))
    return np.array([first, cross(axis, first)])


def pack(arrays: Iterable[NDArray[Any]]) -> bytes:
    stream = io.BytesIO()
    for array in arrays:
        np.save(stream, array, allow_pickle=False)
    return stream.getvalue()


def unpack(data: bytes) -> Iterator[NDArray[Any]]:
    stream = io.BytesIO(data)
    while stream.tell() < len(data):
        yield np.load(stream, allow_pickle=False)
