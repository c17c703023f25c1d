#include <algorithm>
#include <cstdio>

int main() {
    int n, total = 0, best = -1000000000;
    scanf("%d", &n);
    for (int i = 0; i < n; i++) {
        int value;
        scanf("%d", &value);
        total += value;
        best = std::max(best, value);
    }
    printf("%d\n%.2f\n", best, (double)total / n);
}
