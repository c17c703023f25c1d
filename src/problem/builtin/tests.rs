use super::*;

fn call(program: &str, input: &str) -> Result<String, String> {
    output_of(program, &[], input.as_bytes())
}

fn generated(name: &str, seed: u64, size: usize) -> String {
    output_of(&format!("{name}/generator"), &[seed.to_string(), size.to_string()], io::empty()).unwrap()
}

/// The name, input and answer of each test of a bundled problem.
fn tests_of(name: &str) -> Vec<(String, &'static str, &'static str)> {
    let text = |path| problems().get_file(path).unwrap().contents_utf8().unwrap();
    let folders = problems().get_dir(format!("{name}/tests")).unwrap().dirs();
    let inputs = folders.flat_map(Dir::files).map(|file| file.path());
    inputs
        .filter(|path| path.extension().is_some_and(|extension| extension == "in"))
        .map(|path| (path.display().to_string(), text(path.to_owned()), text(path.with_extension("out"))))
        .collect()
}

#[test]
fn every_folder_has_its_programs() {
    let mut folders: Vec<_> = problems().dirs().map(|dir| dir.path().to_str().unwrap()).collect();
    folders.sort_unstable();
    assert_eq!(folders, names().collect::<Vec<_>>());
    assert!(exists("xyzzy/validator") && exists("fox-and-fencing/reference"));
    assert!(!exists("xyzzy") && !exists("xyzzy/checker") && !exists("plugh/reference"));
}

#[test]
fn bundled_tests_are_valid_and_agree_with_the_references() {
    for name in names() {
        assert!(tests_of(name).len() >= 10);
        for (test, input, answer) in tests_of(name) {
            assert_eq!(call(&format!("{name}/validator"), input), Ok(String::new()), "{test}");
            assert_eq!(call(&format!("{name}/reference"), input).as_deref(), Ok(answer), "{test}");
        }
    }
}

#[test]
fn generators_are_repeatable_and_valid_at_every_size() {
    for name in names() {
        for size in 1..=100 {
            let input = generated(name, size as u64, size);
            assert_eq!(call(&format!("{name}/validator"), &input), Ok(String::new()), "{input}");
            assert_eq!(input, generated(name, size as u64, size));
        }
        for args in [&["1", "0"][..], &["1", "101"], &["x", "1"], &["1"]] {
            let args: Vec<_> = args.iter().map(|arg| arg.to_string()).collect();
            assert!(
                output_of(&format!("{name}/generator"), &args, io::empty()).unwrap_err().contains("SIZE")
            );
        }
    }
}

#[test]
fn malformed_input_is_explained() {
    for (name, input, reason) in [
        ("fox-and-fencing", "1 2 3 4\n", "the input ends where d should be"),
        (
            "fox-and-fencing",
            "1 0 3 4 5\n",
            "line 1: mov2 must be a whole number from 1 to 100000000, not `0`",
        ),
        ("fox-and-fencing", "1 2 3 4 100000001\n", "d must be"),
        ("fox-and-fencing", "1 2 03 4 5\n", "rng1 must be"),
        ("fox-and-fencing", "1 2 3 4 5\n6\n", "line 2: `6` stands after the end"),
        ("xyzzy", "1\n0 0\n", "the input ends where the number of rooms (or the closing -1) should be"),
        ("xyzzy", "0\n-1\n", "line 1: a case needs at least one room"),
        ("xyzzy", "2\n0 1 3\n0 0\n-1\n", "line 2: the room behind a door must be a whole number from 1 to 2"),
        ("xyzzy", "2\n0 1 2\n5 0\n-1\n", "line 3: the first and last rooms must have value 0"),
        ("xyzzy", "3\n0 0\n-101 0\n0 0\n-1\n", "line 3: a room's value must be"),
        ("xyzzy", "1\n-0 0\n-1\n", "not `-0`"),
        ("xyzzy", "1\n0 0\n-1\n1\n", "line 4: `1` stands after the end"),
    ] {
        for role in ["reference", "validator"] {
            let error = call(&format!("{name}/{role}"), input).unwrap_err();
            assert!(error.contains(reason), "{input:?}: {error}");
        }
    }
    assert!(call("xyzzy/validator", "-1\n").is_err());
    assert!(call("xyzzy/validator", "2 0\n1\n2 0 0\n-1\n").is_ok());
    assert!(call("fox-and-fencing/validator", "1 2\n3 4 5\n").is_err());
}

/// Backward induction over every gap up to a wall so far away that it decides nothing.
fn play_out([mov1, mov2, rng1, rng2]: [i32; 4]) -> Vec<&'static str> {
    const WALL: i32 = 60;
    let (moves, ranges) = ([mov1, mov2], [rng1, rng2]);
    // Who wins, by whose turn it is and by the gap.
    let mut winner = [[None; WALL as usize + 1]; 2];
    loop {
        let before = winner;
        for (me, gap) in (0..=WALL).flat_map(|gap| [(0, gap), (1, gap)]) {
            let mut ends = (gap - moves[me]..=gap + moves[me]).map(|next| match next.abs() {
                next if next <= ranges[me] => Some(me),
                next => winner[1 - me][next.min(WALL) as usize],
            });
            winner[me][gap as usize] = match ends.clone().any(|end| end == Some(me)) {
                true => Some(me),
                false => ends.all(|end| end == Some(1 - me)).then_some(1 - me),
            };
        }
        if winner == before {
            return winner[0].map(|who| who.map_or("Draw", |who| ["Ciel", "Liss"][who])).to_vec();
        }
    }
}

#[test]
fn fox_reference_agrees_with_playing_the_game_out() {
    let mut rng = Rng::with_seed(598);
    for _ in 0..500 {
        let [mov1, mov2, rng1, rng2] = [6, 6, 12, 12].map(|top| rng.i32(1..=top));
        let winners = play_out([mov1, mov2, rng1, rng2]);
        for d in 1..=30 {
            let duel = [mov1, mov2, rng1, rng2, d];
            assert_eq!(fox_and_fencing::winner(duel), winners[d as usize], "{duel:?}");
        }
    }
}

/// Each of the six comparisons of the solution is in turn off by one, either way, always true and never true.
#[test]
fn fox_tests_reject_every_shifted_boundary() {
    let mutant = |[mov1, mov2, rng1, rng2, d]: [i64; 5], which: usize, shift: i64| {
        let mut margins = [
            mov1 + rng1 - d,
            mov2 + rng2 - d - mov1,
            mov1 - mov2 - 1,
            mov1 + rng1 - 2 * mov2 - rng2 - 1,
            mov2 - mov1 - 1,
            mov2 + rng2 - 2 * mov1 - rng1 - 1,
        ];
        margins[which] += shift;
        match margins.map(|margin| margin >= 0) {
            [true, ..] => "Ciel\n",
            [_, true, ..] => "Liss\n",
            [_, _, true, true, ..] => "Ciel\n",
            [.., true, true] => "Liss\n",
            _ => "Draw\n",
        }
    };
    let tests = tests_of("fox-and-fencing");
    for (which, shift) in (0..6).flat_map(|which| [0, -1, 1, -1 << 40, 1 << 40].map(|shift| (which, shift))) {
        let is_rejected = tests.iter().any(|(_, input, answer)| {
            mutant(fox_and_fencing::parse(input).unwrap().map(i64::from), which, shift) != *answer
        });
        assert_eq!(is_rejected, shift != 0, "comparison {which} shifted by {shift}");
    }
}

/// Visits every pair of room and energy. More energy than a walk through all rooms can cost is of no use.
fn explore(maze: &[xyzzy::Room]) -> bool {
    let cap = 100 * maze.len() + 100;
    let mut seen = vec![vec![false; cap + 1]; maze.len()];
    let mut pending = vec![(0, 100)];
    while let Some((room, energy)) = pending.pop() {
        if energy > 0 && !std::mem::replace(&mut seen[room][energy as usize], true) {
            pending
                .extend(maze[room].doors.iter().map(|&to| (to, (energy + maze[to].value).min(cap as i32))));
        }
    }
    seen[maze.len() - 1].contains(&true)
}

#[test]
fn xyzzy_reference_agrees_with_exploring_every_state() {
    let inputs = (0..1200).map(|seed| generated("xyzzy", seed, 1 + seed as usize % 30));
    let mut counts = [0; 2];
    for maze in inputs.flat_map(|input| xyzzy::parse(&input).unwrap()) {
        let expected = explore(&maze);
        assert_eq!(xyzzy::is_winnable(&maze), expected, "{maze:?}");
        counts[usize::from(expected)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 500), "{counts:?}");
}
