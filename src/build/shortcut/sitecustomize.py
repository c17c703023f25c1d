"""Makes a starting Python wait, and copy itself for each test.

Python imports this module before it opens the program. The warm process never returns from that import. Each copy does,
and Python goes on to run the program as it always does: no frame of ours is on its stack, and its end is Python's own.
The other side of the protocol is in `runner/linux/launcher/warm`.
"""

import os
import sys

if sys.version_info < (3, 9):  # noqa: UP036
    os._exit(1)

import _socket
import atexit
import gc
import io
import stat

# Linux gives these the same numbers on every architecture.
LANDLOCK_ADD_RULE = 445
LANDLOCK_RESTRICT_SELF = 446
RULE_FOR_PATH = 1
READ_FILES_AND_FOLDERS = 0b1100
SET_PARENT_DEATH_SIGNAL = 1
SIGKILL = 9

# Of standard input, output and error.
USUAL_KINDS = (stat.S_IFREG, stat.S_IFREG, stat.S_IFIFO)

# Looking through more objects than this would cost more than a quick exit saves.
FEW_BLOCKS = 50_000


class Landlock:
    """The steps of confinement that only a process itself can take."""

    def __init__(self) -> None:
        import ctypes

        self.libc = ctypes.CDLL(None)

    def restrict(self, ruleset: int) -> None:
        own = os.open("/proc/self", os.O_PATH)
        rule = READ_FILES_AND_FOLDERS.to_bytes(8, sys.byteorder) + own.to_bytes(4, sys.byteorder)
        if self.libc.syscall(LANDLOCK_ADD_RULE, ruleset, RULE_FOR_PATH, rule, 0):
            raise OSError("cannot add a rule")
        if self.libc.syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0):
            raise OSError("cannot apply the rules")
        os.close(own)

    def end_with_parent(self) -> None:
        self.libc.prctl(SET_PARENT_DEATH_SIGNAL, SIGKILL, 0, 0, 0)


def warm_up() -> "Landlock | None":
    """Does what every run would do first. The program's folders are off the path, so none of its code can run."""
    libraries = os.environ.pop("JUDGE_WARM_LIBRARIES").split()
    search_path = os.environ.pop("JUDGE_WARM_PATH")
    place = sys.path.index(os.environ.pop("PYTHONPATH"))
    sys.path_importer_cache.pop(sys.path.pop(place), None)
    landlock = Landlock() if os.environ.pop("JUDGE_WARM_LANDLOCK", "") else None
    import_the_systems_sitecustomize()
    atexit.register(end_quickly)
    for library in libraries:
        __import__(library)

    folders = list(dict.fromkeys(os.path.abspath(folder) for folder in search_path.split(":") if folder))
    refuse_shadows([os.path.dirname(sys.argv[0]), *folders])
    sys.path[place:place] = folders
    if search_path:
        os.environ["PYTHONPATH"] = search_path
    # Python would ask each of its importers whether the program is an archive. Its syntax has shown that it is none.
    sys.path_importer_cache[sys.argv[0]] = None
    rehearse()
    # A collection would write to every object, and so copy every page.
    gc.freeze()
    return landlock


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


def rehearse() -> None:
    """A copy pays for each page that it writes to. So this fills Python's caches, and sets the streams up as usual."""
    # To a stream, `/dev/null` is as good as a regular file. Standard output is that already.
    empty = os.open(os.devnull, os.O_RDONLY)
    outlet, inlet = os.pipe()
    os.dup2(empty, 0)
    os.dup2(inlet, 2)
    for file in empty, outlet, inlet:
        os.close(file)
    exec("try: input()\nexcept EOFError: print(int('1'), flush=True)", {})  # noqa: S102
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        reopen(stream, number)


def serve(launcher: _socket.socket) -> "list[int]":
    """Returns only in a copy, with the files of its run."""
    while True:
        launcher.send(b".")
        _, [(_, _, numbers)], _, _ = launcher.recvmsg(1, _socket.CMSG_SPACE(5 * 4))
        files = list(memoryview(numbers).cast("i"))
        go_between = os.fork()
        if not go_between:
            if os.fork():
                os._exit(0)
            launcher.close()
            return files
        for file in files:
            os.close(file)
        os.waitpid(go_between, 0)


def become_the_run(files: "list[int]", landlock: "Landlock | None") -> None:
    gate = files[3]
    os.setpgid(0, 0)
    for number, stream in enumerate((sys.stdin, sys.stdout, sys.stderr)):
        os.dup2(files[number], number)
        if stat.S_IFMT(os.fstat(number).st_mode) != USUAL_KINDS[number]:
            reopen(stream, number)
    if landlock:
        landlock.restrict(files[4])
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    os.write(gate, b".")

    message = b""
    while more := os.read(gate, 1 << 16):
        message += more
    *arguments, end = message.split(b"\0")
    if end != b".":
        raise EOFError("the launcher has ended")
    if landlock:
        landlock.end_with_parent()
    for argument in arguments:
        for words in sys.argv, getattr(sys, "orig_argv", []):
            words.append(os.fsdecode(argument))
    for file in files:
        os.close(file)
    gc.freeze()


def reopen(stream: object, number: int) -> None:
    """Sets a stream up as Python does at its start. It stays the same object, since a library may hold it."""
    assert isinstance(stream, io.TextIOWrapper)
    is_buffered = number == 0 or not stream.write_through
    buffer = open(number, stream.mode + "b", -1 if is_buffered else 0, closefd=False)  # noqa: SIM115
    setattr(getattr(buffer, "raw", buffer), "name", stream.name)  # noqa: B010
    by_line = stream.line_buffering or (buffer.isatty() and not stream.write_through)
    io.TextIOWrapper.__init__(stream, buffer, stream.encoding, stream.errors, "\n", by_line, stream.write_through)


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
    LAUNCHER = _socket.socket(fileno=os.dup(0))
    LANDLOCK = warm_up()
    BLOCKS_AT_START = sys.getallocatedblocks()
    become_the_run(serve(LAUNCHER), LANDLOCK)
except BaseException:  # noqa: BLE001
    # The launcher sees the socket close, and starts the program cold.
    os._exit(1)
