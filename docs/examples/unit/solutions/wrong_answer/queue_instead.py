class Stack(list):
    push = list.append

    def pop(self):
        return super().pop(0)
