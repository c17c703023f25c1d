"""Makes this process wait, and copy itself for each run. The launcher's side is in `runner/linux/launcher/warm`."""

import _socket
import gc
import io
import os
import stat
import sys

# Linux gives these the same numbers on every architecture.
LANDLOCK_ADD_RULE = 445
LANDLOCK_RESTRICT_SELF = 446
RULE_FOR_PATH = 1
READ_FILES_AND_FOLDERS = 0b1100
SET_PARENT_DEATH_SIGNAL = 1
SIGKILL = 9

# Of standard input, output and error.
USUAL_KINDS = (stat.S_IFREG, stat.S_IFREG, stat.S_IFIFO)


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


class WarmProcess:
    """It must be made before anything reads standard input, which is the launcher's socket."""

    def __init__(self) -> None:
        self.launcher = _socket.socket(fileno=os.dup(0))
        self.landlock = Landlock() if os.environ.pop("JUDGE_WARM_LANDLOCK", "") else None
        rehearse()

    def wait(self) -> None:
        """Returns only in a copy, which has the streams and the arguments of its run."""
        # A collection would write to every object, and so copy every page.
        gc.freeze()
        become_the_run(serve(self.launcher), self.landlock)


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
