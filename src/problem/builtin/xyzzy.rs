//! XYZZY: whether a maze of rooms that give and take energy can be crossed alive.

use std::fmt::Write;

use fastrand::Rng;

use super::Programs;
use super::numbers::Numbers;

pub(super) const PROGRAMS: Programs =
    Programs { name: "xyzzy", solve, validate, python_validator: include_str!("xyzzy.py"), generate };

const MAX_CASES: usize = 100;
const MAX_ROOMS: i32 = 100;
const MAX_DOORS: i32 = 100;
const START_ENERGY: i32 = 100;

#[derive(Debug)]
pub(super) struct Room {
    pub value: i32,
    /// Rooms are counted from 0 here.
    pub doors: Vec<usize>,
}

pub(super) fn parse(input: &str) -> Result<Vec<Vec<Room>>, String> {
    let mut numbers = Numbers::new(input);
    let mut mazes = Vec::new();
    loop {
        match numbers.next("the number of rooms (or the closing -1)", -1..=MAX_ROOMS)? {
            -1 => return numbers.end().map(|()| mazes),
            0 => return Err(numbers.error("a case needs at least one room")),
            n => mazes.push((1..=n).map(|room| parse_room(&mut numbers, room, n)).collect::<Result<_, _>>()?),
        }
    }
}

fn parse_room(numbers: &mut Numbers, room: i32, n: i32) -> Result<Room, String> {
    let value = numbers.next("a room's value", -100..=100)?;
    if value != 0 && (room == 1 || room == n) {
        return Err(numbers.error(&format!("the first and last rooms must have value 0, not {value}")));
    }
    let count = numbers.next("the number of doors", 0..=MAX_DOORS)?;
    let doors = (0..count).map(|_| numbers.next("the room behind a door", 1..=n).map(|to| to as usize - 1));
    Ok(Room { value, doors: doors.collect::<Result<_, _>>()? })
}

/// Bellman-Ford through living states, over only the rooms that lead on to the goal: among those, any gaining
/// cycle wins. Energy that still rises after a round per room has come from such a cycle.
pub(super) fn is_winnable(maze: &[Room]) -> bool {
    let useful = leads_to_goal(maze);
    let mut best = vec![0; maze.len()];
    best[0] = START_ENERGY;
    for _ in maze {
        let mut rose = false;
        for (from, room) in maze.iter().enumerate() {
            for &to in &room.doors {
                if best[from] > 0 && useful[to] && best[from] + maze[to].value > best[to] {
                    best[to] = best[from] + maze[to].value;
                    rose = true;
                }
            }
        }
        if !rose {
            return best[maze.len() - 1] > 0;
        }
    }
    true
}

fn leads_to_goal(maze: &[Room]) -> Vec<bool> {
    let mut leads = vec![false; maze.len()];
    let mut pending = vec![maze.len() - 1];
    while let Some(to) = pending.pop() {
        if !std::mem::replace(&mut leads[to], true) {
            pending.extend((0..maze.len()).filter(|&from| !leads[from] && maze[from].doors.contains(&to)));
        }
    }
    leads
}

fn solve(input: &str) -> Result<String, String> {
    Ok(parse(input)?.iter().map(|maze| if is_winnable(maze) { "winnable\n" } else { "hopeless\n" }).collect())
}

fn validate(input: &str) -> Result<(), String> {
    match parse(input)?.len() {
        1..=MAX_CASES => Ok(()),
        cases => Err(format!("there must be from 1 to {MAX_CASES} cases, not {cases}")),
    }
}

fn generate(rng: &mut Rng, size: usize) -> String {
    let most_rooms = 7 + size * size * (MAX_ROOMS as usize - 7) / 10_000;
    let mut text = String::new();
    for _ in 0..rng.usize(1..=3 + size / 5) {
        let n = rng.usize(1..=most_rooms).max(rng.usize(1..=most_rooms));
        let _ = writeln!(text, "{n}");
        for Room { value, doors } in random_maze(rng, n) {
            // Now and then a record runs over two lines, as the statement allows.
            let gap = if !doors.is_empty() && rng.u8(..30) == 0 { "\n" } else { " " };
            let targets: Vec<_> = doors.iter().map(|to| (to + 1).to_string()).collect();
            let _ =
                writeln!(text, "{}", format!("{value} {}{gap}{}", doors.len(), targets.join(" ")).trim_end());
        }
    }
    text + "-1\n"
}

/// A costly corridor to the goal with a few more doors, and often a side wing that gains and has no exit.
fn random_maze(rng: &mut Rng, n: usize) -> Vec<Room> {
    let mut maze: Vec<_> = (0..n).map(|_| Room { value: 0, doors: Vec::new() }).collect();
    let mut inner: Vec<_> = (1..n - 1).collect();
    rng.shuffle(&mut inner);
    let wing_size = if rng.bool() { rng.usize(1..=2 + n / 10).min(inner.len()) } else { 0 };
    let (wing, inner) = inner.split_at(wing_size);
    let corridor = [&[0], inner, &[n - 1]].concat();

    // Round values often add up to exactly 0, where the player dies.
    let round = [-100, -99, -50, -50, -49, -1, 0, 1, 50];
    for &room in inner {
        maze[room].value = if rng.bool() { round[rng.usize(..round.len())] } else { rng.i32(-100..=100) };
    }
    for step in corridor.windows(2) {
        if rng.usize(..4 * n) > 0 {
            maze[step[0]].doors.push(step[1]);
        }
    }
    // A loop that may gain, before a stretch that is too costly without it.
    let has_toll = inner.len() >= 2 && rng.u8(..3) == 0;
    if has_toll {
        let at = rng.usize(1..inner.len()).max(inner.len().saturating_sub(4));
        maze[corridor[at]].value = rng.i32(-1..=60);
        maze[corridor[at]].doors.push(corridor[at - rng.usize(..=1)]);
        for &room in &inner[at..] {
            maze[room].value = -100;
        }
    }
    let more_doors = if has_toll || rng.u8(..4) == 0 { 0 } else { rng.usize(..=n / 2) };
    for _ in 0..more_doors {
        let [from, to] = std::array::from_fn(|_| corridor[rng.usize(..corridor.len())]);
        maze[from].doors.push(to);
    }
    for (&room, &next) in wing.iter().zip(wing.iter().cycle().skip(1)) {
        maze[room] = Room { value: rng.i32(1..=100), doors: vec![next] };
    }
    if let Some(&entrance) = wing.first() {
        maze[corridor[rng.usize(..corridor.len().min(2))]].doors.push(entrance);
    }
    for room in &mut maze {
        rng.shuffle(&mut room.doors);
    }
    maze
}
