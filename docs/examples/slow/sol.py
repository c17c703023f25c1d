seen = []
for x in range(int(input())):
    if x not in seen:
        seen.append(x)
print(len(seen))
