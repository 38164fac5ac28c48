"""Make Python import the project from the copy that `verify` tests, and never from the user's checkout.

`verify` puts this folder on PYTHONPATH, so the tested project's interpreter runs this file when it starts. An editable
install points into the checkout, either with an entry on `sys.path` or with an import hook. Both are redirected here.
The file must run on old versions of Python 3 too, and cannot import `cg_plugin`.
"""

from __future__ import annotations

import contextlib
import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

CHECKOUT, COPY = os.environ.get("CONTEXT_TREE_CHECKOUT", ""), os.environ.get("CONTEXT_TREE_COPY", "")
_STANDARD_LIBRARY = os.path.dirname(os.path.realpath(os.__file__))


def _in_copy(path: str) -> str | None:
    """Return the copy's counterpart of a path in the checkout, or None for any other path."""
    real = os.path.realpath(path) + os.sep
    # A virtual environment, or Python itself, may be installed inside the checkout.
    is_installed = "-packages" + os.sep in real or real.startswith(_STANDARD_LIBRARY)
    if is_installed or os.path.abspath(path).startswith(COPY) or not real.startswith(CHECKOUT + os.sep):
        return None
    return os.path.normpath(COPY + real[len(CHECKOUT) :])


class _CopyFinder:
    """Asks the other finders for a module, and replaces an answer that lies in the checkout."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        file = _in_copy(spec.origin) if spec and spec.origin and spec.origin.endswith(".py") else None
        if file is None:
            return spec
        if not os.path.exists(file):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return importlib.util.spec_from_file_location(name, file)


def _run_hidden_sitecustomize() -> None:
    """Run the `sitecustomize` module that this one hides, if there is one."""
    own_folder = os.path.basename(os.path.dirname(__file__))
    others = [entry for entry in sys.path if os.path.basename(entry) != own_folder]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if CHECKOUT and COPY:
    sys.path[:] = [each for entry in sys.path for each in (_in_copy(entry), entry) if each is not None]
    sys.meta_path.insert(0, _CopyFinder())
    with contextlib.suppress(OSError):
        open(os.path.join(os.path.dirname(COPY), "python-started"), "w").close()
    _run_hidden_sitecustomize()
