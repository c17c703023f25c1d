fn who_can_win(mov1: i32, mov2: i32, rng1: i32, rng2: i32, d: i32) -> String {
    // After the first round only the faster fencer can win, from a gap that is safe for her alone.
    let winner = if mov1 + rng1 >= d {
        "Ciel"
    } else if mov2 + rng2 >= d + mov1 {
        "Liss"
    } else if mov1 > mov2 && mov1 + rng1 > 2 * mov2 + rng2 {
        "Ciel"
    } else if mov2 > mov1 && mov2 + rng2 > 2 * mov1 + rng1 {
        "Liss"
    } else {
        "Draw"
    };
    winner.to_string()
}
