// Bellman-Ford through living states, over only the rooms that lead on to the goal.
#include <iostream>
#include <vector>

bool winnable(const std::vector<int>& value, const std::vector<std::vector<int>>& doors) {
    int n = value.size();
    std::vector<bool> leads(n);
    leads.back() = true;
    for (int round = 0; round < n; round++)
        for (int from = 0; from < n; from++)
            for (int to : doors[from])
                if (leads[to]) leads[from] = true;

    std::vector<int> best(n);
    best.front() = 100;
    for (int round = 0; round < n; round++) {
        bool rose = false;
        for (int from = 0; from < n; from++)
            for (int to : doors[from])
                if (best[from] > 0 && leads[to] && best[from] + value[to] > best[to]) {
                    best[to] = best[from] + value[to];
                    rose = true;
                }
        if (!rose) return best.back() > 0;
    }
    // Energy that still rises comes from a gaining cycle.
    return true;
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
