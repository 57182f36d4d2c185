import inspect
import warnings


class Error(Exception):
    """What the library refuses or fails at. It is also the built-in exception that suits its `code`."""

    code: str


class InvalidError(Error, ValueError):
    pass


class UnsupportedError(Error, NotImplementedError):
    pass


class OutOfMemoryError(Error, MemoryError):
    pass


class FailedError(Error, RuntimeError):
    pass


_KINDS: dict[int, tuple[str, type[Error]]] = {
    1: ("invalid_argument", InvalidError),
    2: ("invalid_state", FailedError),
    3: ("unsupported", UnsupportedError),
    4: ("limit_exceeded", InvalidError),
    5: ("out_of_memory", OutOfMemoryError),
    6: ("device_unavailable", FailedError),
    7: ("compile_failed", FailedError),
    8: ("driver_failed", FailedError),
    9: ("file_failed", FailedError),
    10: ("cancelled", FailedError),
}


def error_of(number: int, message: bytes) -> Error:
    code, kind = _KINDS[number]
    error = kind(message.decode(errors="replace"))
    error.code = code
    return error


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warns at the line that called the package."""
    outermost, level, frame = 1, 1, inspect.currentframe()
    while frame is not None:
        if frame.f_globals.get("__name__", "").partition(".")[0] == __package__:
            outermost = level
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=outermost + 1)
