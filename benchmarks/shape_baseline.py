"""A trainer's own IoU script: a fork for each answer, then trimesh, with the reference loaded each time.

It has the service's usual mesh settings and reports the same numbers, but guards against no trick."""

import io
import tempfile

from benchmarks.baseline import build


def score(submission):
    import cadquery as cq
    import trimesh
    from scipy.spatial import KDTree

    if not (brep := build(submission["completion"], ("result", "solid"))):
        return 0.0
    part = cq.Shape.importBrep(io.BytesIO(brep))
    with tempfile.NamedTemporaryFile("w", suffix=".step") as file:
        file.write(submission["reference"]["step"])
        file.flush()
        reference = _mesh(cq.importers.importStep(file.name).val())
    answer = _mesh(part)
    shared = trimesh.boolean.intersection([answer, reference], check_volume=False)
    overlap = shared.volume if len(shared.faces) else 0.0

    # The benchmark compares only the IoU, but a script that logs the rest pays for it.
    points = [mesh.sample(8192) / reference.extents.max() for mesh in (answer, reference)]
    sum((KDTree(there).query(here)[0] ** 2).mean() for here, there in (points, points[::-1]))
    part.isValid(), [(mesh.body_count, mesh.euler_number) for mesh in (answer, reference)]
    return overlap / (answer.volume + reference.volume - overlap)


def _mesh(part):
    import trimesh
    from OCP.BRepMesh import BRepMesh_IncrementalMesh

    meshes = []
    for solid in part.Solids():
        size = solid.BoundingBox().DiagonalLength
        BRepMesh_IncrementalMesh(solid.wrapped, 0.001 * size, False, 0.3, False)
        vertices, triangles = solid.tessellate(size)  # coarser, so it keeps the mesh that is there
        meshes.append(trimesh.Trimesh([vertex.toTuple() for vertex in vertices], triangles))
    return trimesh.boolean.union(meshes, check_volume=False) if meshes[1:] else meshes[0]


def export(code):
    """The STEP text of a program's part."""
    import cadquery as cq

    with tempfile.NamedTemporaryFile("r", suffix=".step") as file:
        cq.Shape.importBrep(io.BytesIO(build(code, ("result", "solid")))).exportStep(file.name)
        return file.read()
