amount = int(input())
for coin in (4, 3, 1):
    while amount >= coin:
        print(coin)
        amount -= coin
