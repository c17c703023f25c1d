ordered: list[int] = []
for number in map(int, input().split()):
    place = len(ordered)
    while place > 0 and ordered[place - 1] > number:
        place -= 1
    ordered.insert(place, number)
print(*ordered)
