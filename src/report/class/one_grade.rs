//! Over made-up classes, sheets, marks, teams and deadlines, every file gives each student the grade that is theirs.

use std::collections::HashMap;
use std::fs;

use fastrand::Rng;

use super::write;
use crate::grading::gradebook::GradingSettings;
use crate::grading::tests::{Class, due, grade, intake};
use crate::grading::{Grades, Intake, Marks, sheet_settings};
use crate::support::atomic::put;
use crate::support::units::show_points;

const NAMES: [&str; 6] = ["Ada Aardvark", "Bob Badger", "Cyd Coyote", "Dot Dingo", "Zoë Egret", "Flo Ferret"];
/// Times of handing in, each with the days by which it misses 12:00 on 10 June.
const TIMES: [(&str, f64); 4] =
    [("09-08-00-00", 0.0), ("10-12-00-59", 0.0), ("10-12-01-00", 1.0), ("12-11-00-00", 2.0)];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Blackboard,
    Canvas,
    Moodle,
}

#[derive(Clone, Copy, Debug)]
struct Work {
    /// Out of 100. None makes a judge error.
    score: Option<f64>,
    time: usize,
}

#[derive(Debug)]
struct Person {
    id: usize,
    name: &'static str,
    work: Option<Work>,
    /// Whether the download has their work under a name and an id that the sheet lacks.
    is_misfiled: bool,
    cell: &'static str,
    set: Option<f64>,
    add: Option<f64>,
    has_extension: bool,
}

#[derive(Debug)]
struct Course {
    layout: Layout,
    people: Vec<Person>,
    max: f64,
    has_penalty: bool,
    /// Whether the marks make a team of the first two, of whom the first hands in.
    has_team: bool,
}

impl Course {
    fn random(random: &mut Rng) -> Self {
        let layout = [Layout::Blackboard, Layout::Canvas, Layout::Moodle][random.usize(..3)];
        let has_team = random.bool();
        let mut people = Vec::new();
        for (index, name) in NAMES.into_iter().enumerate() {
            let score = (random.u8(..8) > 0).then(|| f64::from(random.u8(..5) * 25));
            let hands_in = index == 0 || (random.u8(..3) > 0 && !(has_team && index == 1));
            let is_misfiled = hands_in && index == 5 && random.bool();
            let is_marked = !is_misfiled && random.bool();
            people.push(Person {
                id: 411 + index,
                name,
                work: hands_in.then_some(Work { score, time: random.usize(..TIMES.len()) }),
                is_misfiled,
                cell: ["", "", "", "EX", "8", "B+"][random.usize(..6)],
                set: (is_marked && random.u8(..4) == 0).then(|| f64::from(random.u8(..=10))),
                add: (is_marked && random.bool()).then(|| f64::from(random.i8(-3..=3))),
                has_extension: is_marked && random.u8(..3) == 0,
            });
        }
        Self {
            layout,
            people,
            max: [10.0, 20.0, 100.0][random.usize(..3)],
            has_penalty: random.bool(),
            has_team,
        }
    }

    fn file(&self, person: &Person, work: Work) -> String {
        let (id, name) = if person.is_misfiled { (999, "Quiet Quail") } else { (person.id, person.name) };
        let (time, days) = TIMES[work.time];
        let late = if days > 0.0 { "_LATE" } else { "" };
        match self.layout {
            Layout::Blackboard => format!("HW_00{id}_attempt_2027-06-{time}_a.py"),
            Layout::Canvas => format!("{}{late}_{id}_9{id}_a.py", name.replace(' ', "").to_lowercase()),
            Layout::Moodle => format!("{name}_{id}_assignsubmission_file/a.py"),
        }
    }

    /// The third column takes the grade.
    fn sheet(&self) -> String {
        let max = self.max;
        let mut text = match self.layout {
            Layout::Blackboard => format!("Name,Username,HW [Total Pts: {max} Score] |1\n"),
            Layout::Canvas => format!("Student,ID,HW (7),Section\nPoints Possible,,{max},\n"),
            Layout::Moodle => {
                "Full name,Identifier,Grade,Maximum grade,Last modified (submission)\n".to_owned()
            }
        };
        for Person { id, name, cell, work, .. } in &self.people {
            let time = work.map_or("-".to_owned(), |work| {
                format!("2027-06-{}", TIMES[work.time].0.replacen('-', " ", 1).replace('-', ":"))
            });
            text += &match self.layout {
                Layout::Moodle => format!("{name},Participant {id},{cell},{max},{time}\n"),
                _ => format!("{name},{id},{cell}\n"),
            };
        }
        text
    }

    fn marks(&self) -> String {
        let mut text = "student,set,add,due,team,comment\n".to_owned();
        for (index, person) in self.people.iter().enumerate() {
            let [set, add] =
                [person.set, person.add].map(|points| points.map(show_points).unwrap_or_default());
            let due = if person.has_extension { "2027-06-20" } else { "" };
            let team = if self.has_team && index < 2 { "red" } else { "" };
            text += &format!("{},{set},{add},{due},{team},Only for {}\n", person.name, person.name);
        }
        text
    }

    /// The grade by the manual's rules, as the sheet shows it. None where the student must wait for one.
    fn expected(&self, index: usize) -> Option<String> {
        let person = &self.people[index];
        if person.cell == "EX" {
            return Some("EX".to_owned());
        } else if let Some(set) = person.set {
            return Some(show_points(set));
        }
        let author = if self.has_team && index == 1 { &self.people[0] } else { person };
        let add = person.add.unwrap_or(0.0);
        let Some(work) = author.work.filter(|_| !author.is_misfiled) else {
            let keeps_cell = add <= 0.0 && !person.cell.is_empty();
            let points = if keeps_cell { person.cell.to_owned() } else { show_points(add.max(0.0)) };
            return Some(points).filter(|_| !self.people[5].is_misfiled);
        };
        let earned = (work.score? * self.max / 100.0 + add).max(0.0);
        let mut days = if self.has_penalty { TIMES[work.time].1 } else { 0.0 };
        if self.layout == Layout::Canvas {
            // Canvas does not say how late.
            if days > 0.0 && !author.has_extension && earned > 0.0 {
                return None;
            }
            days = 0.0;
        }
        let lost = if person.has_extension { 0.0 } else { days * self.max / 10.0 };
        let ceiling = if self.layout == Layout::Moodle { self.max } else { f64::INFINITY };
        Some(show_points((earned - lost).clamp(0.0, ceiling)))
    }

    /// Gives the folder with the reports in `out`.
    fn graded(&self) -> Class {
        let class = Class::named(&[]);
        for person in &self.people {
            if let Some(work) = person.work {
                let source = work.score.map_or("JE".to_owned(), show_points);
                put(&class.path("in").join(self.file(person, work)), source).unwrap();
            }
        }
        put(&class.path("sheet.csv"), self.sheet()).unwrap();
        put(&class.path("marks.csv"), self.marks()).unwrap();
        let plain = intake(&["sum"]);
        let (sheet, _) = sheet_settings(Some(&class.path("sheet.csv")), None, None, &plain.problems).unwrap();
        let (marks, _) = Marks::read(&class.path("marks.csv"), &plain.problems).unwrap();
        let late = self.has_penalty.then(|| "10%/day".parse().unwrap());
        let settings = GradingSettings { late, ..due("2027-06-10 12:00").settings };
        let pending = class.pending(&Intake { sheet, marks, settings, ..plain }).unwrap();
        let book = grade(pending, |text| text.parse().ok());
        write(&Grades::of(&book).unwrap(), &class.path("out")).unwrap();
        class
    }
}

/// The cells of one column, by the names in another.
fn column(class: &Class, file: &str, names: usize, cells: usize) -> HashMap<String, String> {
    let reader = csv::ReaderBuilder::new().flexible(true).from_path(class.path("out").join(file)).unwrap();
    reader
        .into_records()
        .map(Result::unwrap)
        .map(|row| (row[names].to_owned(), row[cells].to_owned()))
        .collect()
}

#[test]
fn the_sheet_grades_csv_the_feedback_and_the_report_agree() {
    let mut random = Rng::with_seed(24);
    for _ in 0..60 {
        let course = Course::random(&mut random);
        let class = course.graded();
        let sheet = column(&class, &format!("{:?}.csv", course.layout).to_lowercase(), 0, 2);
        let totals = column(&class, "grades.csv", 1, 3);
        let page = fs::read_to_string(class.path("out/report.html")).unwrap();
        let page = page.split(r#"id="class">"#).nth(1).unwrap().split("</script>").next().unwrap();
        let page: serde_json::Value = serde_json::from_str(page).unwrap();
        let files = walkdir::WalkDir::new(class.path("out/feedback")).into_iter();
        let letters: Vec<String> =
            files.filter_map(|file| fs::read_to_string(file.ok()?.path()).ok()).collect();
        for (index, person @ Person { name, .. }) in course.people.iter().enumerate() {
            let expected = course.expected(index);
            let points = expected.as_deref().filter(|grade| grade.parse::<f64>().is_ok());
            let told = match (expected.as_deref(), points) {
                (_, Some(points)) => format!("{points} / {}", course.max),
                (Some("EX"), _) => "excused".to_owned(),
                (other, _) => other.unwrap_or("not graded yet").to_owned(),
            };
            let context = format!("{name} in {course:#?}");
            assert_eq!(sheet[*name], expected.as_deref().unwrap_or(person.cell), "{context}");
            assert_eq!(totals[*name], points.unwrap_or(""), "{context}");
            let mut rows = page["students"].as_array().unwrap().iter();
            let row = rows.find(|row| row["name"] == *name).unwrap();
            assert_eq!(row["total"]["points"].as_str(), points, "{context}");
            let own: Vec<_> = letters.iter().filter(|letter| letter.contains(name)).collect();
            let start = format!("Feedback for {name}\nTotal: {told}");
            assert!(matches!(own[..], [only] if only.starts_with(&start)), "{own:?}: {context}");
        }
        if course.has_team && course.layout != Layout::Blackboard {
            let mut zip =
                zip::ZipArchive::new(fs::File::open(class.path("out/feedback.zip")).unwrap()).unwrap();
            let name = zip.file_names().flatten().find(|name| name.contains("_411_")).unwrap().into_owned();
            let letter = std::io::read_to_string(zip.by_name(&name).unwrap()).unwrap();
            assert!(letter.contains("Files: a.py") && !letter.contains("Only for"), "{letter}");
        }
    }
}
