//! Hand-ins that are the same but for layout, comments and names.

use crate::needs;
use crate::support::*;

const STARTER: &str = "def read():\n    rows = []\n    for line in open(0):\n        if line.strip() != '':\n\
    \x20           rows.append([int(word) for word in line.split() if word != '-'])\n    return rows[0] + rows[1:] * 0\n";

const OWN: &str = "best = 0\ncount = 0\nfor number in read():\n    if number % 2 == 0 and number > best:\n\
    \x20       best = number\n    elif number < 0 or number > 100:\n        count += 1\nprint(best - count * 0)\n";

fn same_as(grades: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(grades.trim_start_matches('\u{feff}').as_bytes());
    assert_eq!(reader.headers().unwrap().iter().next_back(), Some("same_as"));
    let rows = reader.into_records().map(Result::unwrap);
    let listed = rows.filter(|row| !row[row.len() - 1].is_empty());
    listed.map(|row| format!("{} ({}): {}", &row[0], &row[3], &row[row.len() - 1])).collect()
}

#[test]
fn only_a_shared_program_of_their_own_is_listed_in_one_run_or_in_shards() {
    needs!("python");
    let place = Place::new();
    place.file("p/1.in", "3 8 5\n").file("p/1.out", "8\n").file("p/starter/main.py", STARTER);
    let disguised = format!("# By Bo\n{STARTER}\n\n{OWN}")
        .replace("best", "top")
        .replace("number", "n")
        .replace(" = ", "=");
    for (name, source) in [
        ("ann", format!("{STARTER}{OWN}")),
        ("bo", disguised),
        ("cy", format!("{STARTER}{}", OWN.replace("> 100", ">= 99"))),
        ("di", format!("{STARTER}print(max(read()))\n")),
        ("ed", format!("{STARTER}print(max(read()))\n")),
        ("flo", "print(8)\n".into()),
        ("gus", "print(8)\n".into()),
    ] {
        place.file(&format!("class/{name}.py"), source);
    }
    place.judge("grade class -p p --out one").exits(0);
    assert_eq!(same_as(&place.read("one/grades.csv")), ["ann (100): bo", "bo (100): ann"]);
    assert_eq!(crate::grade::reported(&place, "one")["pairs"][0]["is_same"], true);
    let ranked = place.read("one/copies.csv");
    assert!(ranked.starts_with("problem,a,b,similarity\np,ann,bo,1.000\np,ann,cy,0.8"), "{ranked}");
    assert!(!ranked.contains("ann,di"), "the starter makes nobody alike: {ranked}");
    assert!(!place.read("one/feedback/bo.txt").contains("ann"));

    for shard in 1..=2 {
        place.judge(&format!("grade class -p p --out {shard} --shard {shard}/2")).exits(0);
    }
    place.judge("merge 1 2 --out merged").exits(0);
    assert_eq!(place.read("merged/grades.csv"), place.read("one/grades.csv"));
    assert_eq!(place.read("merged/copies.csv"), ranked);

    place
        .file("marks.csv", "student,team,use\nann,red,ann/ann.py\nbo,red,\n")
        .judge("grade class -p p --out one --marks marks.csv")
        .exits(0);
    assert!(same_as(&place.read("one/grades.csv")).is_empty());
}

#[test]
fn edited_copies_hide_nothing_and_the_obvious_solution_is_no_copy() {
    needs!("python");
    let place = Place::new();
    place.file("p/1.in", "3 8 5\n").file("p/1.out", "8\n");
    let original = format!("{STARTER}{OWN}");
    place.file("class/ann.py", &original).file("class/bo.py", &original);
    for copy in 0..4 {
        place.file(&format!("class/copy{copy}.py"), format!("{original}spare = {copy}\n"));
    }
    let obvious = "xs = list(map(int, input().split()))\ntop = xs[0]\nfor at in range(1, len(xs)):\n\
        \x20   if xs[at] > top:\n        top = xs[at]\ntext = str(top)\nprint(text)\n";
    for student in 0..12 {
        place.file(&format!("class/own{student}.py"), obvious.replace("top", &format!("top{student}")));
    }
    place.judge("grade class -p p --out out").exits(0);
    assert_eq!(same_as(&place.read("out/grades.csv")), ["ann (100): bo", "bo (100): ann"]);
    assert_eq!(place.read("out/copies.csv").lines().nth(1), Some("p,ann,bo,1.000"));
}
