"""The calls that an operation made, kept so that it runs only once.

A plan is made again for each layout of its arrays. By then, what a lambda refers to may have changed.
"""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

Step = tuple[Callable[..., Any], tuple[Any, ...], Any]  # A function of `_core`, its arguments, its result.

steps: ContextVar[list[Step]] = ContextVar("steps")


def call(function: Callable[..., Any], *arguments: object) -> Any:
    result = function(*arguments)
    steps.get([]).append((function, arguments, result))
    return result


def replay(tape: list[Step], old_element: object, element: object, result: object) -> Any:
    """What `result` is when the steps are taken on another element."""
    fresh = {id(old_element): element}

    def renewed(value: object) -> object:
        return list(map(renewed, value)) if isinstance(value, list) else fresh.get(id(value), value)

    for function, arguments, old in tape:
        fresh[id(old)] = function(*map(renewed, arguments))
    return renewed(result)
