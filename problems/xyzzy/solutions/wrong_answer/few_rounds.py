# Counts too tightly: it takes a long way with no cycle on it for a gaining cycle.
import sys


def winnable(value, doors):
    leads = {len(value) - 1}
    for _ in value:
        leads.update([room for room, exits in enumerate(doors) if not leads.isdisjoint(exits)])
    best = [0] * len(value)
    best[0] = 100
    for _ in range(max(2, len(value) // 2)):
        before = best[:]
        for room, exits in enumerate(doors):
            for to in exits:
                if best[room] > 0 and to in leads:
                    best[to] = max(best[to], best[room] + value[to])
        if best == before:
            return best[-1] > 0
    # Energy that still rises comes from a gaining cycle.
    return True


numbers = map(int, sys.stdin.read().split())
while (n := next(numbers)) != -1:
    value, doors = [], []
    for _ in range(n):
        value.append(next(numbers))
        doors.append([next(numbers) - 1 for _ in range(next(numbers))])
    print("winnable" if winnable(value, doors) else "hopeless")
