"""`judge batch`: its speed on many small Python programs, and what it keeps of them."""

import json

from race import Runner, Track


def program(number: int) -> tuple[str, str]:
    """A source, and its check."""
    return f"def total(numbers):\n    return sum(numbers) + {number}\n", f"assert total([1, 2]) == {number + 3}\n"


def requests(track: Track, count: int) -> Runner:
    lines = []
    for number in range(count):
        source, check = program(number)
        lines.append(json.dumps({"id": number, "language": "python", "source": source, "check": check}) + "\n")
    track.write(f"requests{count}", "".join(lines))
    command = f"sh -c '{track.judge} batch requests{count} | grep -c \\\"score\\\":100'"
    return Runner(f"judge batch, {count} requests", command, says=str(count))


def batch(track: Track) -> None:
    for number in range(1000):
        track.write(f"programs/{number}.py", "".join(program(number)))
    # A shim in front of Python would flatter `judge`, which looks behind it once.
    python = track.shell("python3 -c 'import sys; print(sys.executable)'").strip()
    bare = Runner("xargs -P, bare python3", f"sh -c 'ls programs/* | xargs -P $(nproc) -n 1 {python}'")
    track.race("1,000 different Python programs, each with a check", [bare, requests(track, 1000)], min(track.rounds, 3))


def long_batch(track: Track) -> None:
    for count in (1000, 100_000):
        track.race(f"A batch of {count:,}", [requests(track, count)], rounds=1, warm=0)
        print(f"  the cache then holds {track.shell('du -sk cache').split()[0]} KiB")


ALL = [batch, long_batch]
