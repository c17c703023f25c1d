// Reads an input, and exits with 0 only if it is valid.
#include <stdio.h>

static int read_number(long long low, long long high) {
    long long number;
    return scanf("%lld", &number) == 1 && low <= number && number <= high;
}

int main(void) {
    char extra;
    if (read_number(0, 1000000000) && read_number(0, 1000000000) && scanf(" %c", &extra) != 1) return 0;
    fputs("expected two numbers from 0 to 1000000000\n", stderr);
    return 1;
}
