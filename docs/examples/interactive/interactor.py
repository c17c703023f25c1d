"""Talks with the solution on standard input and output. Its first argument is the test's input."""

import sys

secret = int(open(sys.argv[1]).read())
for _ in range(7):
    try:
        guess = int(sys.stdin.buffer.readline())
    except ValueError:
        sys.exit("expected a guess")
    print("correct" if guess == secret else "higher" if guess < secret else "lower", flush=True)
    if guess == secret:
        sys.exit(0)
sys.exit("not found in 7 guesses")
