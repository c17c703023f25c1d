"""Makes a starting Python wait, and copy itself for each test.

Python imports this module before it opens the program. The warm process never returns from that import. Each copy does,
and Python goes on to run the program as it always does: no frame of ours is on its stack, and its end is Python's own.
"""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    os._exit(1)

import atexit
import gc

from judge_copy import WarmProcess

# Looking through more objects than this would cost more than a quick exit saves.
FEW_BLOCKS = 50_000


def warm_up() -> None:
    """Does what every run would do first. The program's folders are off the path, so none of its code can run."""
    libraries = os.environ.pop("JUDGE_WARM_LIBRARIES").split()
    search_path = os.environ.pop("JUDGE_WARM_PATH")
    place = sys.path.index(os.environ.pop("PYTHONPATH"))
    sys.path_importer_cache.pop(sys.path.pop(place), None)
    os.environ.pop("JUDGE_WARM_FILES")
    import_the_systems_sitecustomize()
    atexit.register(end_quickly)
    for library in libraries:
        __import__(library)

    folders = list(dict.fromkeys(os.path.abspath(folder) for folder in search_path.split(":") if folder))
    script = os.path.abspath(sys.argv[0])
    refuse_shadows([os.path.dirname(script), *folders])
    sys.path[place:place] = folders
    if search_path:
        os.environ["PYTHONPATH"] = search_path
    # Python would ask each of its importers whether the program is an archive. Its syntax has shown that it is none.
    sys.path_importer_cache[script] = None


def import_the_systems_sitecustomize() -> None:
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = ours


def refuse_shadows(folders: "list[str]") -> None:
    """In a cold start, a module in these folders would be imported in place of one that is loaded here."""
    for folder in filter(os.path.exists, folders):
        for name in os.listdir(folder):
            if name.partition(".")[0] in sys.modules and name != "__main__.py":
                raise ImportError(name)


def end_quickly() -> None:
    """The last exit handler. Python's shutdown takes longer than most tests, so it is left out where nothing could tell."""
    outputs = [getattr(sys, name, sys) for name in ("stdout", "stderr")]
    is_large = sys.getallocatedblocks() > BLOCKS_AT_START + FEW_BLOCKS
    if is_large or list(map(id, outputs)) != OUTPUT_IDS or has_finalisers():
        # A frozen object may be all that keeps a file open, and so unflushed.
        gc.unfreeze()
        return
    # Python takes `__file__` away once the program has run to its end, but not after `sys.exit`.
    if not hasattr(MAIN, "__file__") and not hasattr(sys, "last_value"):
        try:
            for output in outputs:
                output.flush()
        except (OSError, ValueError):
            return
        os._exit(0)


def has_finalisers() -> bool:
    """Among the objects that the program has made."""
    return any(hasattr(kind, "__del__") for kind in set(map(type, gc.get_objects())))


try:
    MAIN = sys.modules["__main__"]
    # Not the streams themselves: one that the program replaces is flushed only when nothing holds it any more.
    OUTPUT_IDS = [id(sys.stdout), id(sys.stderr)]
    WARM = WarmProcess()
    warm_up()
    BLOCKS_AT_START = sys.getallocatedblocks()
    WARM.wait()
except BaseException:  # noqa: BLE001
    # The launcher sees the socket close, and starts the program cold.
    os._exit(1)
