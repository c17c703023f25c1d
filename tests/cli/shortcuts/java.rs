//! One compiler for a class of Java programs, and one archive of the JDK's classes.

use super::*;

fn program(body: &str) -> String {
    format!("public class Main {{ public static void main(String[] a) {{ System.out.println({body}); }} }}\n")
}

#[test]
fn the_compile_server_gives_what_javac_gives_and_remembers_nothing() {
    needs!("java");
    if !is_sandboxed() {
        return;
    }
    let place = Place::with_test("", "3\n");
    place.file("a/Main.java", program("3"));
    place.file("b/Main.java", program("tools.Größe.N"));
    place.file("b/tools/Größe.java", "package tools; public class Größe { public static int N = 3; }");
    place.file("c/Main.java", program("tools.Größe.N"));
    place.file("d/Main.java", program("new java.util.ArrayList().add(1)"));
    let (results, log) = both_ways(&place, "run -p . -j 1 a b c d");
    assert_eq!(verdicts(&results), ["AC", "AC", "CE", "WA"]);
    assert_eq!(log.matches("the compile server has compiled it").count(), 2, "{log}");
}

#[test]
fn a_submission_with_a_jar_is_kept_from_the_server() {
    needs!("java");
    let place = Place::with_test("", "3\n");
    place.file("../Given.java", "public class Given { public static int N = 3; }");
    place.file("a/Main.java", program("3")).file("b/Main.java", program("Given.N"));
    Ran::of(place.program("javac").args(["-d", "../classes", "../Given.java"])).exits(0);
    Ran::of(place.program("jar").args(["cf", "b/given.jar", "-C", "../classes", "."])).exits(0);
    let (results, log) = judged(&place, "run -p . -j 1 a b", "on");
    assert_eq!(verdicts(&results), ["AC", "AC"]);
    assert!(!log.contains("CompileServer"));
}

#[test]
fn the_class_archive_is_made_for_many_tests_and_then_kept() {
    needs!("java");
    let place = Place::new();
    for name in 0..40 {
        place.file(&format!("{name}.in"), "1 2").file(&format!("{name}.out"), "3\n");
    }
    place.file("Main.java", program("new java.util.Scanner(System.in).nextInt() + 2"));
    for expected_dumps in [1, 0] {
        let (results, log) = judged(&place, "run -t 0 Main.java", "on");
        assert_eq!(verdicts(&results), ["AC"]);
        assert_eq!(log.matches("-Xshare:dump").count(), expected_dumps);
        assert!(log.lines().any(|line| line.contains("/classes.jsa") && line.contains("\"Main\"")), "{log}");
    }
}
