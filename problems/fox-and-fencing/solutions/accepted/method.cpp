#include <string>

class FoxAndFencing {
public:
    std::string WhoCanWin(int mov1, int mov2, int rng1, int rng2, int d) {
        if (mov1 + rng1 >= d) return "Ciel";
        if (mov2 + rng2 >= d + mov1) return "Liss";
        // After the first round only the faster fencer can win, from a gap that is safe for her alone.
        if (mov1 > mov2 && mov1 + rng1 > 2 * mov2 + rng2) return "Ciel";
        if (mov2 > mov1 && mov2 + rng2 > 2 * mov1 + rng1) return "Liss";
        return "Draw";
    }
};
