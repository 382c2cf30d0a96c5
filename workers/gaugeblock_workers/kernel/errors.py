"""Telling what a part can make the kernel raise from a fault in our own code."""


def is_kernel_error(error: BaseException) -> bool:
    """The kernel's exceptions have no base class in common."""
    return type(error).__module__.startswith("OCP.")


def is_out_of_memory(error: BaseException) -> bool:
    return isinstance(error, MemoryError) or type(error).__name__ == "Standard_OutOfMemory"


def raise_unless_geometric(error: Exception) -> None:
    """CadQuery reports a null shape as a ValueError."""
    if not (is_kernel_error(error) or isinstance(error, ValueError | MemoryError)):
        raise error
