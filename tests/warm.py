"""Importing this module does the work that is the same in each build, so that a forked command does not repeat it.

Commands that start in a new interpreter, as in the tests of installing and of CI scripts, use none of this.
"""

import gc
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from jinja2 import BytecodeCache, FileSystemLoader, TemplateAssertionError
from markdown import Markdown
from mkdocs.theme import Theme

from tests.rendering import render_pages, site_of, snapshot_of

# Material is not imported, because a test checks that a command hides the banner which the import prints.
MATERIAL = Path(find_spec("material").origin).with_name("templates")
_get_env = Theme.get_env


class MaterialCache(BytecodeCache):
    """Holds Material's compiled templates, and never a site's own, whose code can depend on the site's filters."""

    def __init__(self):
        environment = _get_env(Theme("mkdocs")).overlay(loader=ThemeLoader(MATERIAL))
        self._code = {}
        for name in environment.list_templates(extensions=["html"]):
            source, filename, _ = environment.loader.get_source(environment, name)
            # The templates of Material's blog need a filter that only the blog plugin adds.
            with suppress(TemplateAssertionError):
                self._code[self.get_cache_key(name, filename)] = environment.compile(source, name, filename)

    def load_bytecode(self, bucket):
        bucket.code = self._code.get(bucket.key)

    def dump_bytecode(self, bucket):
        pass


class ThemeLoader(FileSystemLoader):
    """Leaves Material's 14,000 icons out of the list of templates, from which MkDocs would drop them one by one."""

    def list_templates(self):
        names = set()
        for root in self.searchpath:
            for folder, subfolders, files in os.walk(root):
                subfolders[:] = [name for name in subfolders if name != ".icons"]
                names.update(Path(folder, name).relative_to(root).as_posix() for name in files)
        return sorted(names)


def get_env(theme):
    environment = _get_env(theme)
    environment.loader = ThemeLoader(theme.dirs)
    environment.bytecode_cache = _MATERIAL_CACHE
    return environment


_MATERIAL_CACHE = MaterialCache()
Theme.get_env = get_env
# This compiles the plugin's templates.
render_pages(*site_of(snapshot_of(Path(__file__).parents[1] / "content", history=False)))
# This loads the extensions that MkDocs always uses.
Markdown(extensions=["toc", "tables", "fenced_code"])
# A garbage collection in a forked process would otherwise copy all of this process's memory.
gc.freeze()
