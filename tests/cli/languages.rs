//! The further languages, each on a real problem.

use crate::needs;
use crate::support::*;

/// `doubler` doubles a number, and fails on 0 by dividing by it.
fn judges(language: &str, extension: &str, doubler: &str) {
    needs!(language);
    let place = Place::with_test("21\n", "42\n");
    place.file("2.in", "0\n").file("2.out", "0\n");
    let result = place.solve(&format!("a.{extension}"), doubler, "--time-limit 10");
    assert_eq!(verdicts(&result["tests"]), ["AC", "RE"], "{result:#}");
    assert_eq!(result["language"], language);
    assert_verdict(&place.solve(&format!("b.{extension}"), ") (", ""), "CE");
}

#[test]
fn pypy() {
    judges("pypy", "pypy", "n = int(input())\nprint(2 * n * n // n)");
}

#[test]
fn kotlin() {
    judges("kotlin", "kt", "fun main() { val n = readLine()!!.toInt(); println(2 * n * n / n) }");
}

#[test]
fn csharp() {
    let main = "int n = int.Parse(Console.ReadLine()); Console.WriteLine(2 * n * n / n);";
    judges("csharp", "cs", &format!("using System; class A {{ static void Main() {{ {main} }} }}"));
}

#[test]
fn haskell() {
    judges("haskell", "hs", "main = do\n  n <- readLn\n  print (2 * n * n `div` n :: Int)");
}

#[test]
fn ruby() {
    judges("ruby", "rb", "n = gets.to_i\nputs 2 * n * n / n");
}

#[test]
fn ocaml() {
    judges("ocaml", "ml", "let () = let n = read_int () in print_int (2 * n * n / n)");
}

#[test]
fn pascal() {
    judges("pascal", "pas", "var n: longint;\nbegin readln(n); writeln(2 * n * n div n) end.");
}

#[test]
fn shell() {
    judges("shell", "sh", "read n\necho $((2 * n * n / n))");
}
