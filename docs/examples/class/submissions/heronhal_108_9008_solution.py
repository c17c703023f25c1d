n = int(input())
numbers = [int(x) for x in input().split()]
largest = 0
for number in numbers:
    largest = max(largest, number)
print(largest)
print(format(sum(numbers) / n, ".2f"))
