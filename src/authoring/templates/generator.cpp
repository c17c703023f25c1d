// Takes SEED and SIZE (1 to 100), and prints one input: the same for the same arguments.
#include <cstdlib>
#include <iostream>
#include <random>

int main(int, char** argv) {
    std::mt19937_64 random(std::atoll(argv[1]));
    long long size = std::atoll(argv[2]), top = 10 * size * size * size * size;
    long long a = random() % (top + 1), b = random() % (top + 1);
    std::cout << a << ' ' << b << '\n';
}
