// Takes SEED and SIZE (1 to 100), and prints one input: the same for the same arguments.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char** argv) {
    if (argc != 3) return 1;
    srand(atol(argv[1]));
    long size = atol(argv[2]), top = 10 * size * size * size * size;
    long a = rand() % (top + 1), b = rand() % (top + 1);
    printf("%ld %ld\n", a, b);
}
