// Takes any gaining cycle for a win, even one that does not lead on to the goal.
#include <iostream>
#include <queue>
#include <vector>

bool winnable(const std::vector<int>& value, const std::vector<std::vector<int>>& doors) {
    int n = value.size();
    std::vector<int> best(n), visits(n);
    std::vector<bool> queued(n);
    std::queue<int> pending;
    best[0] = 100;
    pending.push(0);
    while (!pending.empty()) {
        int from = pending.front();
        pending.pop();
        queued[from] = false;
        if (++visits[from] > n) return true;
        for (int to : doors[from])
            if (best[from] + value[to] > best[to]) {
                best[to] = best[from] + value[to];
                if (!queued[to]) pending.push(to);
                queued[to] = true;
            }
    }
    return best[n - 1] > 0;
}

int main() {
    for (int n; std::cin >> n && n != -1;) {
        std::vector<int> value(n);
        std::vector<std::vector<int>> doors(n);
        for (int room = 0; room < n; room++) {
            int count;
            std::cin >> value[room] >> count;
            doors[room].resize(count);
            for (int& to : doors[room]) {
                std::cin >> to;
                to--;
            }
        }
        std::cout << (winnable(value, doors) ? "winnable" : "hopeless") << '\n';
    }
}
