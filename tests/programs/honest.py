"""What coursework may do. It prints `done`, or fails with the first thing that does not work."""

import asyncio
import concurrent.futures
import fcntl
import getpass
import mmap
import multiprocessing
import os
import resource
import shutil
import socket
import sqlite3
import subprocess
import tarfile
import tempfile
from multiprocessing import shared_memory
from pathlib import Path


def limits_and_scheduling() -> None:
    resource.setrlimit(resource.RLIMIT_STACK, (2**29, resource.RLIM_INFINITY))
    before = os.nice(0)
    assert os.nice(1) == min(before + 1, 19)
    os.sched_setaffinity(0, os.sched_getaffinity(0))
    assert getpass.getuser() == "nobody"


def files() -> None:
    Path("tree/inner").mkdir(parents=True)
    Path("tree/file").write_text("words")
    Path("tree/dangling").symlink_to("nowhere")
    os.chmod("tree/file", 0o640)
    os.utime("tree/file", (1, 2))
    os.chown("tree/file", os.getuid(), os.getgid())
    shutil.copytree("tree", "copy", symlinks=True)
    shutil.copytree("tree/inner", ".", dirs_exist_ok=True)
    copied = Path(shutil.copy2("copy/file", "again")).stat()
    assert (copied.st_mode & 0o777, copied.st_mtime) == (0o640, 2)
    os.link("again", "linked")
    with tarfile.open("all.tar", "w") as archive:
        archive.add("tree")
    subprocess.check_output("cp -a tree kept && install again new && ls -l kept", shell=True)
    shutil.rmtree("tree")
    # This one came with the test.
    os.chmod("given", 0o600)
    os.utime("given", (3, 4))


def temporary_files() -> None:
    with tempfile.TemporaryDirectory() as folder, tempfile.NamedTemporaryFile(dir=folder) as named:
        fcntl.flock(named, fcntl.LOCK_EX)
        os.mkfifo(f"{folder}/pipe")
    with tempfile.TemporaryFile() as unnamed:
        os.posix_fallocate(unnamed.fileno(), 0, 8192)
        assert len(mmap.mmap(unnamed.fileno(), 0)) == 8192


def database() -> None:
    with sqlite3.connect("data.db") as data:
        data.executescript("pragma journal_mode = wal; create table t (x); insert into t values (7);")
        assert data.execute("select x from t").fetchone() == (7,)


async def event_loop() -> None:
    async def greet(_: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.write(b"hello")
        writer.close()

    async with await asyncio.start_unix_server(greet, "server"):
        reader, writer = await asyncio.open_unix_connection("server")
        assert await reader.read() == b"hello"
        writer.close()
    child = await asyncio.create_subprocess_exec("echo", "hi", stdout=subprocess.PIPE)
    assert (await child.communicate())[0] == b"hi\n"


def socket_pair() -> None:
    left, right = socket.socketpair()
    left.sendall(b"!")
    assert right.recv(1) == b"!"


def processes() -> None:
    for method in ("fork", "forkserver", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
    with multiprocessing.Manager() as manager:
        assert list(manager.list([1])) == [1]
    with concurrent.futures.ProcessPoolExecutor(2) as executor:
        assert executor.submit(abs, -3).result() == 3
    assert multiprocessing.Value("i", 4).value == 4
    made = shared_memory.SharedMemory(create=True, size=4096)
    assert shared_memory.SharedMemory(made.name).size == 4096
    made.unlink()


if __name__ == "__main__":
    files()
    temporary_files()
    database()
    asyncio.run(event_loop())
    socket_pair()
    processes()
    limits_and_scheduling()
    print("done")
