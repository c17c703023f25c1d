name = input("Name? ")
age = input("Age? ")
print("Hi", name, "- soon you are", age + "1")
