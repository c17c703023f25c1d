from stack import Stack


def test_starts_empty():
    assert len(Stack()) == 0


def test_pop_gives_what_was_pushed():
    stack = Stack()
    stack.push("tea")
    assert stack.pop() == "tea"
