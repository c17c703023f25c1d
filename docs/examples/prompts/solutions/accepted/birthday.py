name = input("Enter your name: ")
age = int(input("Enter your age: "))
print(f"Hello, {name}! Next year you will be {age + 1}.")
