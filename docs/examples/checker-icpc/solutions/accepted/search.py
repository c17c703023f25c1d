n = int(input())
ways = (f"{a} {b}" for a in range(101) for b in range(101) if a * a + b * b == n)
print(next(ways, "impossible"))
