# Takes SEED and SIZE (1 to 100), and prints one input: the same for the same arguments.
import random
import sys

seed, size = map(int, sys.argv[1:])
random.seed(seed)
top = 10 * size**4
print(random.randint(0, top), random.randint(0, top))
