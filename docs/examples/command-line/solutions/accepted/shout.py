import sys

if len(sys.argv) != 3:
    print("usage: shout FROM TO", file=sys.stderr)
    sys.exit(2)
try:
    text = open(sys.argv[1]).read()
except OSError:
    print("shout: cannot read", sys.argv[1], file=sys.stderr)
    sys.exit(1)
with open(sys.argv[2], "w") as copy:
    copy.write(text.upper())
