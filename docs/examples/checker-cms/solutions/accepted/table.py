amount = int(input())
best = [[]]
for total in range(1, amount + 1):
    best.append(min((best[total - coin] + [coin] for coin in (1, 3, 4) if coin <= total), key=len))
print(*best[amount])
