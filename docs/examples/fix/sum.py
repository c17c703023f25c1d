n = int(input())
total = 0
for number in range(1, n):
    total += number
print(total)
