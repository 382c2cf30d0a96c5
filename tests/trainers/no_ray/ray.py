"""Keeps NeMo Gym from starting Ray, which no server here uses and which probes cloud metadata hosts."""


def is_initialized():
    return True
