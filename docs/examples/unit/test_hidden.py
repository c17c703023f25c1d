import pytest

from stack import Stack


def test_last_in_first_out():
    stack = Stack()
    for number in range(3):
        stack.push(number)
    assert [stack.pop() for _ in range(3)] == [2, 1, 0]


def test_an_empty_stack_refuses_to_pop():
    with pytest.raises(IndexError):
        Stack().pop()
