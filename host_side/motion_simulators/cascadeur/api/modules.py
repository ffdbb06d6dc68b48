"""Assemble the `csc` package from the offered names."""

import sys
from types import ModuleType
from typing import NoReturn

from ..studio import studio
from . import app, domain
from .native import offered, unknown


def _module(name: str) -> ModuleType:
    if name not in sys.modules:

        def missing(attribute: str) -> NoReturn:
            raise unknown(f"{name}.{attribute}")

        module = sys.modules[name] = ModuleType(name)
        vars(module)["__getattr__"] = missing
        parent, _, last = name.rpartition(".")
        if parent:
            setattr(_module(parent), last, module)
    return sys.modules[name]


def install() -> app.Application:
    for path, member in offered.items():
        parent, _, last = path.rpartition(".")
        setattr(_module(parent), last, member)
    vars(_module("csc"))["__simulated__"] = True
    studio().scene_of = domain.Scene._of
    studio().level_of = domain.MessageLevel.__getitem__
    return app.get_application()
