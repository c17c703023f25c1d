"""Checks the syntax of one source after another, and runs none. The messages are described in `mod.rs`."""

import sys
import warnings


def receive_number() -> int:
    number = sys.stdin.buffer.read(4)
    if not number:
        sys.exit()
    return int.from_bytes(number, "big")


def receive() -> "list[bytes]":
    return [sys.stdin.buffer.read(receive_number()) for _ in range(receive_number())]


def send(items: "list[bytes]") -> None:
    sys.stdout.buffer.write(len(items).to_bytes(4, "big"))
    for item in items:
        sys.stdout.buffer.write(len(item).to_bytes(4, "big") + item)


def is_faultless(source: bytes) -> bool:
    try:
        compile(source, "<source>", "exec")
    except (SyntaxError, ValueError):
        return False
    return True


# Only the plain command puts a warning into words.
warnings.simplefilter("error")
while True:
    receive()
    _, text = receive()
    send([b"0" if is_faultless(text) else b"1", b""])
    send([])
    sys.stdout.buffer.flush()
