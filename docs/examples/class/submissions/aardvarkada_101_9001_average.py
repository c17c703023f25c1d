n = int(input())
numbers = [int(word) for word in input().split()]
print(max(numbers))
print(f"{sum(numbers) / n:.2f}")
