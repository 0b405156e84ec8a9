"""All our modules' code in one file, which saves a sixth of a short command's time.

Python looks for, checks and opens each module's own file, and a command needs a hundred of them.
Only the private environment has a bundle, since nothing ever changes the code in that.
"""

import marshal
import os
import sys
from importlib.machinery import ModuleSpec, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

_FILE = os.path.join("__pycache__", f"bundle.{sys.implementation.cache_tag}")
_SIZE_BYTES = 4  # The file starts with the size of its table of contents.


def write(package: str) -> None:
    from sessionlog.system import atomic, folders

    contents, code = {}, bytearray()
    for path in folders.walk(package):
        if path.endswith(".py"):
            file = os.path.relpath(path, os.path.dirname(package))
            name = file.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")
            packed = marshal.dumps(SourceFileLoader(name, path).get_code(name))
            contents[name] = file, len(code), len(packed)
            code += packed
    table = marshal.dumps(contents)
    size = len(table).to_bytes(_SIZE_BYTES)
    atomic.write_with_folders(os.path.join(package, _FILE), [size, table, bytes(code)])


def use(package: str) -> None:
    """From now on, if the package has one."""
    if os.path.exists(os.path.join(package, _FILE)):
        sys.meta_path.insert(0, _Finder(package))


class _Finder:
    def __init__(self, package: str) -> None:
        self._top = os.path.dirname(package)
        self._file = os.open(os.path.join(package, _FILE), os.O_RDONLY)
        size = int.from_bytes(os.read(self._file, _SIZE_BYTES))
        self._contents = marshal.loads(os.read(self._file, size))
        self._start = _SIZE_BYTES + size

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name not in self._contents:
            return None
        file, offset, size = self._contents[name]
        loader = _Loader(name, f"{self._top}{os.sep}{file}")
        loader.code = marshal.loads(os.pread(self._file, size, self._start + offset))
        spec = ModuleSpec(name, loader, origin=loader.path)
        spec.has_location = True
        spec.cached = ""  # Or Python would work out that path too.
        if file.endswith("__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(loader.path)]
        return spec


class _Loader(SourceFileLoader):
    code: CodeType

    def get_code(self, fullname: str) -> CodeType:
        return self.code
