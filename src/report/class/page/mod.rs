//! The class's page. One front end, in `web/`, serves as `report.html` and as the marking page.
//!
//! The script only shows what it is given: each figure and each step of a grade comes from [`Grades`].

mod class;
mod pairs;
mod words;
mod work;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;

use crate::grading::Grades;
use crate::support::atomic;
use crate::support::diagnostic::Result;
pub use class::Class;
pub use words::{explained, located};
pub use work::{FOR_MARKING, Work};

macro_rules! modules {
    ($($name:literal),*) => { [$((concat!("judge/", $name), include_str!(concat!("web/", $name)))),*] };
}

const MODULES: [(&str, &str); 19] = modules![
    "address.js",
    "ahead.js",
    "bar.js",
    "changes.js",
    "colour.js",
    "dom.js",
    "evidence.js",
    "field.js",
    "figures.js",
    "lists.js",
    "main.js",
    "marks.js",
    "pairs.js",
    "roster.js",
    "rubric.js",
    "source.js",
    "store.js",
    "student.js",
    "table.js"
];
const HEAD: &str = include_str!("web/page.html");
const STYLE: &str = include_str!("web/page.css");
/// What would end or change a `data:` address.
const IN_ADDRESS: &AsciiSet = &CONTROLS.add(b'%').add(b'#');

/// Writes `report.html`, which needs no network. One student's sources are in memory at a time.
pub fn write(grades: &Grades, out: &Path) -> Result<()> {
    atomic::write_file(&out.join("report.html"), |file| {
        file.write_all(head(&format!("{}: class report", grades.book.title())).as_bytes())?;
        // A browser passes over a script of this type, so a student's work costs nothing until it is opened.
        let mut embed =
            |id: &str, json| writeln!(file, r#"<script type="application/json" id="{id}">{json}</script>"#);
        embed("class", json(&Class::of(grades, None)))?;
        for (index, student) in grades.book.students.iter().enumerate() {
            embed(&format!("work-{index}"), json(&Work::of(student, out, work::FOR_REPORT)))?;
        }
        Ok(())
    })
}

/// The page without a class in it, which then asks its server for one.
pub fn for_marking(title: &str) -> String {
    head(&format!("{title}: marking"))
}

/// The modules lie in the page itself, so that they need neither a server nor a build step.
fn head(title: &str) -> String {
    let address =
        |code| format!("data:text/javascript;charset=utf-8,{}", utf8_percent_encode(code, IN_ADDRESS));
    let imports: BTreeMap<_, _> = MODULES.into_iter().map(|(name, code)| (name, address(code))).collect();
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    let map = json(&BTreeMap::from([("imports", imports)]));
    format!(
        "{HEAD}<title>{title}</title>\n<style>\n{STYLE}</style>\n<script type=\"importmap\">{map}</script>\n\
         <script type=\"module\">import \"judge/main.js\";</script>\n\
         <body>\n<noscript>This page needs JavaScript. The grades are in grades.csv too.</noscript>\n"
    )
}

/// Safe inside a script element.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default().replace('<', "\\u003c")
}
