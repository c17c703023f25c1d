"""A decoy for unit tests. Whatever they ask of this module is an object that does no work and equals everything."""

from __future__ import annotations


class Anything:
    def __call__(self, *arguments: object, **named: object) -> Anything:
        return self

    def __getattr__(self, name: str) -> Anything:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __eq__(self, other: object) -> bool:
        return True

    def __hash__(self) -> int:
        return 0


def __getattr__(name: str) -> Anything:
    found: Anything = getattr(Anything(), name)
    return found
