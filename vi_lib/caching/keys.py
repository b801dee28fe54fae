"""A key that changes with any value, and with all that a function or an object in it can be seen to use.

Installed libraries are keyed by name. Other code is keyed by its bytecode, since its source file may have
been edited after it was loaded, and by the globals, closures and modules that it names. A user's code is
also keyed by the state of the files and folders that it names.
"""

import copyreg
import hashlib
import inspect
import io
import json
import os
import pickle
from contextlib import suppress
from functools import cached_property, partial
from pathlib import PurePath
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from vi_lib.caching.reach import code_blocks, file_states, library_name, module_owner, named_values, owner_of

_PLAIN = (bool, int, float, complex, type(None))


def digest(*inputs: Any, vi_lib_by_name: bool = False) -> str:
    """A short key for the values, arrays, configs, objects and functions.

    With `vi_lib_by_name`, it ignores the code of vi_lib's functions and classes, to outlast an upgrade.

    Raises
    ------
    TypeError
        If one of them uses something whose state cannot be read, such as an open file or a generator.
    """
    walk = _Walk(vi_lib_by_name)
    tree = walk.value(inputs, "caller")
    return hashlib.sha256(json.dumps([tree, file_states(walk.texts)]).encode()).hexdigest()[:20]


class _Walk:
    """Turns values into JSON. ``owner`` is whose code holds a value: caller, user, vi_lib or library."""

    def __init__(self, vi_lib_by_name: bool) -> None:
        self.vi_lib_by_name = vi_lib_by_name
        self.texts: set[str] = set()
        self.definitions: dict[int, tuple[int, Any]] = {}  # holding each one keeps its id from being reused
        self.enclosing: list[int] = []

    def value(self, value: Any, owner: str) -> Any:
        if type(value) in _PLAIN:
            return repr(value)
        if type(value) is str or isinstance(value, PurePath):
            if owner == "user":
                self.texts.add(str(value))
            return repr(value)
        if type(value) in (bytes, bytearray):
            return hashlib.sha256(value).hexdigest()
        if (type(value) is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
            return f"{value.dtype}{value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
        if isinstance(value, FunctionType | type):
            if id(value) in self.definitions:
                return ["again", self.definitions[id(value)][0]]
            self.definitions[id(value)] = len(self.definitions), value
            return self.function(value) if isinstance(value, FunctionType) else self.cls(value)
        if id(value) in self.enclosing:
            return ["itself", self.enclosing[::-1].index(id(value))]
        self.enclosing.append(id(value))
        tree = self.composite(value, owner)
        self.enclosing.pop()
        return tree

    def composite(self, value: Any, owner: str) -> Any:
        if type(value) in (list, tuple, dict, set, frozenset):
            items = [self.value(item, owner) for item in (value.items() if type(value) is dict else value)]
            return [
                type(value).__name__,
                sorted(items, key=str) if isinstance(value, set | frozenset) else items,
            ]
        if isinstance(value, ModuleType):
            return self.module(value, set())
        if "user" in map(owner_of, (type(value), value.func if isinstance(value, partial) else int)):
            owner = "user"
        return self.value(_parts(value, owner), owner)

    def function(self, function: FunctionType) -> Any:
        code, owner = function.__code__, owner_of(function)
        named = {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                named[name] = cell.cell_contents
        if owner == "library":  # a decorator's result holds what it wraps
            held = self.value([named, getattr(function, "__wrapped__", None)], owner)
            return [library_name(function.__globals__["__name__"]), code.co_qualname, held]
        if owner == "vi_lib" and self.vi_lib_by_name:
            return [owner, code.co_qualname, self.value(named, owner)]
        blocks = list(code_blocks(code))
        named |= named_values(function)
        words = {
            word for block in blocks for word in (*block.co_names, *block.co_consts) if type(word) is str
        }
        if owner == "user":
            named |= {f"${word}": os.environ[word] for word in words & os.environ.keys()}
        bodies = [_body(block, function.__doc__) for block in blocks]
        own = [bodies, function.__defaults__, function.__kwdefaults__, vars(function)]
        return [self.value(own, owner), self.named(named, words, owner)]

    def cls(self, cls: type) -> Any:
        if (owner := owner_of(cls)) == "library":
            return [library_name(cls.__module__), cls.__qualname__]
        if owner == "vi_lib" and self.vi_lib_by_name:
            return [owner, cls.__qualname__]
        members = {k: v for k, v in vars(cls).items() if not k.startswith("__") or inspect.isfunction(v)}
        members.pop("_abc_impl", None)
        return self.value([cls.__name__, cls.__bases__, members], owner)

    def module(self, module: ModuleType, words: set[str]) -> Any:
        """The members that `words` name, or all of them if it names none."""
        if (owner := module_owner(module.__name__)) == "library":
            return library_name(module.__name__)
        public = [name for name in dir(module) if not name.startswith("__")]
        members = {name: getattr(module, name) for name in words.intersection(public) or public}
        return self.named(members, words, owner)

    def named(self, values: dict[str, Any], words: set[str], owner: str) -> Any:
        trees = []
        for name, value in sorted(values.items()):
            if isinstance(value, ModuleType) and name in words and id(value) not in self.enclosing:
                self.enclosing.append(id(value))
                trees.append([name, self.module(value, words - {name})])
                self.enclosing.pop()
            else:
                trees.append([name, self.value(value, owner)])
        return trees


def _parts(value: Any, owner: str) -> Any:
    """An object as the values that make it: mostly, those that pickle would save."""
    kind = type(value)
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, cached_property):
        return value.func
    if inspect.ismethod(value):
        return [value.__self__, value.__func__]
    if owner_of(kind) == "library" and hasattr(value, "__wrapped__"):  # lru_cache, numba, staticmethod
        return [kind, value.__wrapped__]
    if inspect.isbuiltin(value):
        return [value.__module__, value.__qualname__, value.__self__]
    if hasattr(kind, "detach") and hasattr(kind, "numpy"):  # a tensor's pickle holds its address
        return [str(value.dtype), value.tolist()]
    if kind.__module__ == "_thread" or (isinstance(value, io.IOBase) and not value.readable()):
        return kind  # a lock or a log has no say in a result
    try:
        parts = copyreg.dispatch_table.get(kind, lambda value: value.__reduce_ex__(4))(value)  # type: ignore[attr-defined]
        if isinstance(parts, str):  # a global, which must be found under that name
            return pickle.dumps(value)
    except Exception as error:
        if owner in ("vi_lib", "library"):
            return kind
        raise TypeError(
            f"cannot key a result by a {kind.__name__}, whose state is hidden: use the values that it gives"
        ) from error
    return [*parts[:3], *(list(p or ()) for p in parts[3:5])]


def _body(code: CodeType, docstring: str | None) -> list[Any]:
    constants = [None if c is docstring or isinstance(c, CodeType) else c for c in code.co_consts]
    names = " ".join(code.co_names + code.co_varnames).encode()
    return [code.co_code, code.co_exceptiontable, names, constants]
