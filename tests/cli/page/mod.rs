//! The marking page and the class's report, used in Chromium as a teacher would.

mod browser;
mod server;

use std::collections::BTreeMap;

use serde_json::json;

use self::browser::Browser;
use self::server::Marking;
use crate::grade::{first_columns, reported};
use crate::needs;
use crate::support::*;

const HOSTILE: &str = "</script><img src=x onerror=\"document.title='run'\">";
const LONG: &str = "read n\ntotal=0\nfor i in 1 2 3; do\n  total=$((total + n * i - 1))\ndone\n\
    while [ $total -gt 100 ]; do\n  total=$((total / 2 + 7))\ndone\nif [ $n -lt 0 ]; then\n  echo low >&2\nfi\n\
    case $n in\n  9) n=$((n + total % 1)) ;;\nesac\necho $n\n";
/// With the ids from 1. The last has handed in nothing, and is in a team with the one before.
const STUDENTS: [(&str, &str); 9] = [
    ("Ant, Al", "read n\necho $n"),
    ("Bee, Bo", "exit 3"),
    ("Cat, Cy", "exit 3 # mine"),
    ("Doe, Di", LONG),
    ("Eel, Ed", LONG),
    ("Fox, Flo", HOSTILE),
    ("O'Brien, Søren", "cat"),
    ("Yak, Yo", "echo 1"),
    ("Zebu, Zed", ""),
];

/// A Canvas class out of 20, in which the tests give 16 and `design` the rest. Søren is late.
fn graded_class() -> Place {
    let place = Place::new();
    place.file("echo/problem.toml", "points = 20\n[[manual]]\nname = 'design'\npoints = 4\n");
    for test in ["1", "2"] {
        place.file(&format!("echo/{test}.in"), format!("{test}\n")).file(&format!("echo/{test}.out"), test);
    }
    let mut sheet = "Student,ID,SIS Login ID,Section,HW (7)\nPoints Possible,,,,20\n".to_owned();
    for (id, (name, source)) in (1..).zip(STUDENTS) {
        sheet += &format!("\"{name}\",{id},login{id}x,A,\n");
        let start = name.to_lowercase().replace(|letter: char| !letter.is_ascii_lowercase(), "");
        let late = if id == 7 { "_LATE" } else { "" };
        let source =
            if source == HOSTILE { format!("cat <<'END'\n{HOSTILE}\nEND") } else { source.to_owned() };
        if !source.is_empty() {
            place.file(&format!("class/{start}{late}_{id}_9{id}_echo.sh"), source);
        }
    }
    place.file("sheet.csv", sheet).file("teams.csv", "student,team\n8,Red\n9,Red\n");
    place.judge("grade class -p echo --out out --sheet sheet.csv --marks teams.csv --late 10%/day").exits(2);
    place
}

impl Browser {
    fn show(&mut self, id: usize) {
        self.get(&format!("location.hash = 'student={id}'"));
        self.wait_for_text(".student .who", STUDENTS[id - 1].0);
    }

    fn wait_until_saved(&mut self) {
        self.wait_for("$('#saving').innerText === 'Saved'");
    }

    /// Gives the open student their points for `design`.
    fn give(&mut self, points: &str) {
        self.fill(".by-hand input", points);
        self.press("Escape");
        self.wait_until_saved();
    }

    fn shown_ids(&mut self) -> String {
        self.get("$$('tr[data-student]').map((row) => row.dataset.student).join(' ')")
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// From the table of the class.
    fn totals(&mut self) -> Vec<String> {
        self.get("location.hash = ''");
        self.wait_for("$$('tr[data-student]').length === 9");
        serde_json::from_value(self.get("$$('td.total').map((cell) => cell.innerText)")).unwrap()
    }
}

#[test]
fn two_markers_a_kill_and_a_regrading_give_one_total_everywhere() {
    needs!("chromium", "unix");
    let place = graded_class();
    let (anns_server, bobs_server) =
        (Marking::start(&place, "out", "ann"), Marking::start(&place, "out", "bob"));
    let mut page = Browser::start(&place);
    let bob = page.open(&bobs_server.address);
    let ann = page.open(&anns_server.address);
    assert!(page.text("#left") == "8 of 8 left" && page.text(".figures").contains("From the tests alone"));

    // Ann goes down the class by Enter, and a slip keeps her where she is.
    page.click(".start button");
    page.click(".by-hand input");
    // She types ahead, while the next student is still on the way.
    page.write("4");
    page.get(
        "for (const key of ['Enter', '1', ',', '7', 'Backspace', '5', 'Enter'])
           document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true, cancelable: true}))",
    );
    page.wait_for_text(".student h2", "Cat");
    page.write("5");
    page.press("Enter");
    page.wait_for_text(".by-hand", "Not saved: at most 4");
    page.give("2");
    assert_eq!([page.text(".student h2"), page.text("#total")], ["Cat, Cy", "2 / 20"]);

    // An item goes to a whole group, and then to one more student by its key.
    page.press("Escape");
    page.click(".tabs a:nth-child(2)");
    let crashed = ".group:has(a[href$='student=2'])";
    page.click(&format!("{crashed} [data-new-item]"));
    page.write("Mind the exit code");
    page.fill(&format!("{crashed} .number"), "-0.5");
    page.press("Enter");
    page.wait_for_text(crashed, "2 of 2 have it");
    page.show(1);
    page.press("1");
    page.wait_for_text("#total", "19.5");
    page.click("[data-line='2']");
    page.write(HOSTILE);
    // She does not wait for the comment to be saved.
    page.reload();
    page.wait_for(&format!("$('.editor textarea')?.value === {HOSTILE:?}"));

    // Bob sees her marks and cannot overwrite them. He marks the team once, and clears a pair.
    page.switch_to(&bob);
    page.show(1);
    page.wait_for_text(".comments", HOSTILE);
    assert_eq!(page.get("[$('.by-hand input').readOnly, document.images.length]"), json!([true, 0]));
    page.show(9);
    page.give("3");
    page.click(".adjust summary");
    page.fill(".adjust h4:last-of-type + label input", "-2");
    page.show(4);
    page.give("4");
    page.click(".notes a");
    page.click("#clear");
    page.fill(".finding textarea", "Both had it from the lecture");
    page.press("Escape");
    page.wait_until_saved();
    assert!(page.get("$$('.sides > * > .file .shared').length").as_u64() > Some(20));

    // Ann's server is killed. Her page says so, and a new one has all that was saved.
    page.switch_to(&ann);
    page.show(5);
    page.give("1");
    drop(anns_server);
    page.fill(".by-hand input", "2");
    page.wait_for_text(".alerts", "Not saved");
    page.click(".alert button:last-child");
    let anns_server = Marking::start(&place, "out", "ann");
    let ann = page.open(&anns_server.address);
    page.show(5);
    assert_eq!(page.text("#total"), "17 / 20");

    // Bob goes on while a slow test is added and the class is graded again.
    place.file("echo/3.in", "1\n").file("echo/3.out", "1").file("echo/4.in", "3\n").file("echo/4.out", "3");
    place.file("class/antal_1_91_echo.sh", "read n; sleep 0.3\necho $n");
    let mut grading = place.command("grade --out out -j 1");
    let mut grading =
        grading.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    browser::wait_until("the grading has begun", || place.path("out/.grading/unfinished").exists());
    page.switch_to(&bob);
    page.show(7);
    page.fill(".by-hand [data-field=days_late]", "2");
    page.give("4");
    page.show(6);
    page.click(".excuse button");
    page.wait_for_text("#total", "Excused");
    grading.wait().unwrap();

    // Changing an item changes all who have it, and so does undoing that.
    page.switch_to(&ann);
    page.show(1);
    // The new results come after the new source, and the view is made anew for them.
    page.wait_for_text(".source", "sleep");
    page.wait_for_text(".tests h3", "4");
    page.click(".rubric h3 button");
    for (points, total) in [("-1", "19 /"), ("-3", "17 /")] {
        page.fill(".item-editor input", points);
        page.press("Enter");
        page.wait_for_text("#total", total);
    }
    page.press("u");
    page.wait_for_text("#total", "19 /");
    page.wait_for_text("#left", "All marked");
    page.show(8);
    page.press("Enter");
    page.wait_for_text("#notice", "That was the last one");

    let expected = ["19", "0.5", "1", "20", "17", "Excused", "16", "11", "9"];
    assert_eq!(page.totals(), expected);
    assert!(page.text(".figures").contains("11.69"), "{}", page.text(".figures"));
    page.switch_to(&bob);
    browser::wait_until("Bob sees the same", || page.totals() == expected);
    anns_server.wait_for_reports();
    drop((anns_server, bobs_server));
    let written = outputs(&place);
    for (index, total) in expected.into_iter().enumerate() {
        let [points, cell, told] = match total {
            "Excused" => [String::new(), "EX".into(), "excused".into()],
            _ => [total.into(), total.into(), format!("{total} / 20")],
        };
        assert_eq!(written[STUDENTS[index].0], [points.clone(), points, cell.clone(), cell, told]);
    }
    let feedback = place.read("out/feedback/antal_1_91_feedback.txt");
    assert!(
        feedback.contains("Mind the exit code: -1")
            && feedback.contains(&format!("2 | echo $n\n  {HOSTILE}"))
    );
    assert!(!place.read("out/feedback/doedi_4_94_feedback.txt").contains("lecture"));
    assert!(place.read("out/grades.csv").lines().all(|row| row.ends_with([',', 's'])), "nobody is a copy");
    assert!(!place.judge("grade --out out").exits(0).stdout.contains("Changed grades"));
    assert_eq!(outputs(&place), written);
}

/// By name, each student's total in grades.csv, the report, both of Canvas's sheets and the feedback.
fn outputs(place: &Place) -> BTreeMap<&'static str, [String; 5]> {
    let last_cell = |file: &str, columns: usize, name: &str| {
        let rows = first_columns(place, &format!("out/{file}"), columns);
        rows.iter().find(|row| row.contains(name)).unwrap().rsplit(',').next().unwrap().to_owned()
    };
    let files = place.path("out/feedback").read_dir().unwrap();
    let feedback: Vec<String> =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let report = reported(place, "out");
    let mut totals = BTreeMap::new();
    for (index, (name, _)) in STUDENTS.into_iter().enumerate() {
        let start = format!("Feedback for {name}\nTotal: ");
        let told = feedback.iter().find_map(|text| text.strip_prefix(&start)).unwrap();
        let row = [
            last_cell("grades.csv", 4, name),
            report["students"][index]["total"]["points"].as_str().unwrap_or_default().to_owned(),
            last_cell("canvas.csv", 5, name),
            last_cell("canvas-import.csv", 5, name),
            told.split(['\n', '(']).next().unwrap().trim().to_owned(),
        ];
        totals.insert(name, row);
    }
    totals
}

#[test]
fn the_report_is_searched_read_and_printed_and_fits_a_phone() {
    needs!("chromium", "pdftotext", "unix");
    let place = graded_class();
    place.file("out/marks/ann.csv", "student,comment,line,private\n6,Quote less,2,Ask about this\n");
    place.judge("grade --out out").exits(2);
    let mut page = Browser::start(&place);
    page.open(&format!("file://{}", place.path("out/report.html").display()));
    assert_eq!(
        page.get("[document.activeElement.id, $('tbody').getBoundingClientRect().top < 300]"),
        json!(["search", true])
    );
    for (words, found) in [
        ("RE", "2 3"),
        ("obrien soren", "7"),
        ("login4x", "4"),
        ("late", "7"),
        ("team red", "8 9"),
        ("copy", "4 5"),
    ] {
        page.fill("#search", words);
        assert_eq!(page.shown_ids(), found, "{words}");
    }
    page.fill("#search", " ");
    let printed = page.print(&place).concat();
    assert!(
        printed.contains("Zebu, Zed") && printed.contains("2 students crashed in the same way"),
        "{printed}"
    );

    // A reload and Escape keep the place.
    page.click(".hardest button");
    page.click("tr[data-student='3'] a");
    page.wait_for_text("#position", "2 of 4");
    page.press("ArrowRight");
    page.reload();
    assert_eq!([page.text("#position"), page.text(".student h2")], ["3 of 4", "Fox, Flo"]);
    assert!(page.text(".source").contains(&format!("{HOSTILE}\n\nQuote less")), "{}", page.text(".source"));
    let state = "[$$('input, textarea, img').length, document.title]";
    assert_eq!(page.get(state), json!([0, "echo: class report"]));
    assert!(page.text(".marks").contains("Ask about this"));
    let printed = page.print(&place).concat();
    assert!(
        printed.contains("Quote less") && !printed.contains("Ask about") && !printed.contains("Zebu"),
        "{printed}"
    );
    page.press("Escape");
    page.wait_for("document.activeElement.innerText === 'Fox, Flo'");
    assert_eq!(page.shown_ids(), "2 3 6 8 9");

    page.resize(390);
    for address in
        ["", "tab=mistakes", "tab=similar", "tab=review", "student=6", "student=4&other=5&problem=0"]
    {
        page.get(&format!("$('main').id = 'old'; location.hash = '{address}'"));
        page.wait_for("$('#old') === null");
        let cut = "$$('main *').filter((it) => it.getBoundingClientRect().right > innerWidth).length";
        assert_eq!(page.get(cut), 0, "{address}");
        assert!(!page.text("main").contains(['`']) && !page.text("main").contains("--"), "{address}");
    }
}
