# Right, but slow: it tries every door with every amount of energy that can matter.
import sys


def winnable(value, doors):
    enough = 100 * len(value)
    seen = {(0, 100)}
    pending = [(0, 100)]
    while pending:
        room, energy = pending.pop()
        for to in doors[room]:
            state = (to, min(energy + value[to], enough))
            if state[1] > 0 and state not in seen:
                seen.add(state)
                pending.append(state)
    return any(room == len(value) - 1 for room, _ in seen)


numbers = map(int, sys.stdin.read().split())
while (n := next(numbers)) != -1:
    value, doors = [], []
    for _ in range(n):
        value.append(next(numbers))
        doors.append([next(numbers) - 1 for _ in range(next(numbers))])
    print("winnable" if winnable(value, doors) else "hopeless")
