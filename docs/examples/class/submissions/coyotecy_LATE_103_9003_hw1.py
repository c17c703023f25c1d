n = int(input())
total = 0
best = 0
for word in input().split():
    total += int(word)
    if int(word) > best:
        best = int(word)
print(best)
print(f"{total / n:.2f}")
