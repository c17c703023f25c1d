// Reads an input, and exits with 0 only if it is valid.
#include <iostream>

bool read_number(long long low, long long high) {
    long long number;
    return std::cin >> number && low <= number && number <= high;
}

int main() {
    char extra;
    if (read_number(0, 1000000000) && read_number(0, 1000000000) && !(std::cin >> extra)) return 0;
    std::cerr << "expected two numbers from 0 to 1000000000\n";
    return 1;
}
