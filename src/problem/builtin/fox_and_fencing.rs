//! Fox and Fencing: who wins a duel on a line.

use fastrand::Rng;

use super::Programs;
use super::numbers::Numbers;

pub(super) const PROGRAMS: Programs = Programs {
    name: "fox-and-fencing",
    solve,
    validate,
    python_validator: include_str!("fox_and_fencing.py"),
    generate,
};

const MAX: i32 = 100_000_000;

/// `mov1 mov2 rng1 rng2 d`
pub(super) type Duel = [i32; 5];

pub(super) fn parse(input: &str) -> Result<Duel, String> {
    let mut numbers = Numbers::new(input);
    let mut duel = [0; 5];
    for (value, name) in duel.iter_mut().zip(["mov1", "mov2", "rng1", "rng2", "d"]) {
        *value = numbers.next(name, 1..=MAX)?;
    }
    numbers.end()?;
    Ok(duel)
}

pub(super) fn winner([mov1, mov2, rng1, rng2, d]: Duel) -> &'static str {
    // The faster fencer can pick the gap before each of the other's turns. She needs one that is safe if the
    // other lunges, and still within her own reach if the other runs.
    let hunts_down =
        |mov, rng, other_mov, other_rng| mov > other_mov && mov + rng > 2 * other_mov + other_rng;
    if mov1 + rng1 >= d {
        "Ciel"
    } else if mov2 + rng2 >= d + mov1 {
        "Liss"
    } else if hunts_down(mov1, rng1, mov2, rng2) {
        "Ciel"
    } else if hunts_down(mov2, rng2, mov1, rng1) {
        "Liss"
    } else {
        "Draw"
    }
}

fn solve(input: &str) -> Result<String, String> {
    Ok(format!("{}\n", winner(parse(input)?)))
}

fn validate(input: &str) -> Result<(), String> {
    parse(input)?;
    if input.trim_ascii_end().contains('\n') {
        return Err("the five numbers must all be on the first line".to_owned());
    }
    Ok(())
}

/// Random values, most often moved to within one of a point where the winner changes.
fn generate(rng: &mut Rng, size: usize) -> String {
    let top = (f64::from(MAX).powf(size as f64 / 100.0) as i32).saturating_add(4 + size as i32).min(MAX);
    let [mov1, mut mov2, mut rng1, mut rng2] = std::array::from_fn(|_| rng.i32(1..=top));
    if rng.u8(..4) == 0 {
        mov2 = (mov1 + rng.i32(-1..=1)).max(1);
    }
    match rng.u8(..3) {
        0 => rng1 = (2 * mov2 + rng2 - mov1 + rng.i32(-1..=1)).max(1),
        1 => rng2 = (2 * mov1 + rng1 - mov2 + rng.i32(-1..=1)).max(1),
        _ => {}
    }
    let d = match rng.u8(..4) {
        0 => mov1 + rng1 + rng.i32(-1..=1),
        1 => mov2 + rng2 - mov1 + rng.i32(-1..=1),
        2 => rng.i32(1..=3 * top),
        _ => (mov1 + rng1).max(mov2 + rng2) + rng.i32(1..=top),
    };
    [mov1, mov2, rng1, rng2, d].map(|value| value.clamp(1, MAX).to_string()).join(" ") + "\n"
}
