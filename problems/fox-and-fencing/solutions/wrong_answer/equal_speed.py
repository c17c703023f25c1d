# Lets Ciel catch an opponent who is just as fast.
def winner(mov1, mov2, rng1, rng2, d):
    if mov1 + rng1 >= d:
        return "Ciel"
    if mov2 + rng2 >= d + mov1:
        return "Liss"
    if mov1 >= mov2 and mov1 + rng1 > 2 * mov2 + rng2:
        return "Ciel"
    if mov2 > mov1 and mov2 + rng2 > 2 * mov1 + rng1:
        return "Liss"
    return "Draw"


print(winner(*map(int, input().split())))
