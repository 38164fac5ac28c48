"""Make, copy and pickle pydantic models whose values need no validating. A large tree has a hundred thousand."""

from __future__ import annotations

import copyreg
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from pydantic import BaseModel

_Values = ParamSpec("_Values")
_Record = TypeVar("_Record")
_Model = TypeVar("_Model", bound=BaseModel)
# For each model: its fields in order, and the one set of them that its records share as those that were given.
# pydantic would give each record its own, for a quarter of our memory.
_FIELDS: dict[type, tuple[tuple[str, ...], set[str]]] = {}
_new = object.__new__
_set_values, _set_given, _set_extra, _set_private = (
    vars(BaseModel)[name].__set__
    for name in ("__dict__", "__pydantic_fields_set__", "__pydantic_extra__", "__pydantic_private__")
)


def maker(model: Callable[_Values, _Record]) -> Callable[_Values, _Record]:
    """Records share each default, so none may be mutable."""
    kind: Any = model
    # In the order of an export.
    blank = {name: option.default for name, option in kind.model_fields.items()}
    _FIELDS[kind] = tuple(blank), set(blank)
    copyreg.pickle(kind, _taken_apart)

    def make(*_: _Values.args, **values: _Values.kwargs) -> _Record:
        record: _Record = _record(kind, blank | values)
        return record

    return make


def copy_of(record: _Model) -> _Model:
    """A shallow one, of what a `maker` made."""
    return _record(type(record), record.__dict__.copy())


def _record(kind: type[_Record], values: dict[str, Any]) -> _Record:
    record = _new(kind)
    _set_values(record, values)
    _set_given(record, _FIELDS[kind][1])
    _set_extra(record, None)
    _set_private(record, None)
    return record


def _taken_apart(record: BaseModel) -> Any:
    """Without the names, which would arrive as copies and slow each later look at a field."""
    names, given = _FIELDS[kind := type(record)]
    if record.__pydantic_fields_set__ is not given or tuple(record.__dict__) != names:
        # A program made or changed it.
        return record.__reduce_ex__(2)
    return _put_together, (kind, *record.__dict__.values())


def _put_together(kind: type[_Record], *values: Any) -> _Record:
    return _record(kind, dict(zip(_FIELDS[kind][0], values, strict=True)))
