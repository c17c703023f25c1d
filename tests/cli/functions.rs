//! Solutions that are a method, in each of the four languages.

use crate::needs;
use crate::support::*;

/// A problem for `Echo.sayIt`.
fn problem(parameters: &str, returns: &str, tests: &[(&str, &str)]) -> Place {
    let (place, parameters) = (Place::new(), Vec::from_iter(parameters.split(' ')));
    let manifest = format!(
        "[function]\nclass = 'Echo'\nmethod = 'sayIt'\nparameters = {parameters:?}\nreturns = '{returns}'"
    );
    place.file("problem.toml", manifest);
    for (number, (input, answer)) in tests.iter().enumerate() {
        place.file(&format!("{number}.in"), input).file(&format!("{number}.out"), answer);
    }
    place
}

#[track_caller]
fn accepts(place: &Place, name: &str, source: &str, form: &str) {
    let result = place.solve(name, source, "");
    assert_verdict(&result, "AC");
    assert_eq!(result["form"], form);
}

/// The method gets every type, and returns its strings and then a sum of the rest.
fn every_type() -> Place {
    let braces = r#"-1, 5000000000, 0.5, true, "é \"x\" \\", {1, 2}, [6000000000], {0.25,0.25 }, {True, false}, {"a, b", c,""}, "y\nz""#;
    let counts = "1 2 1e0 0 a,b\n0\n2 3 4\n1 2.0\n3 1 1 0\n2\nc \"d e\"\nthe whole line \n";
    let tests = [
        (braces, r#"{"a, b", "c", "", "é \"x\" \\", "y\nz", "11000000005"}"#),
        (counts, r#"{"c", "d e", "a,b", "the whole line", "15"}"#),
    ];
    problem("int long double bool string int[] long[] double[] bool[] string[] string", "string[]", &tests)
}

fn doubles() -> Place {
    problem("int[]", "double[]", &[("2 1 -3", "2\n0.333333333333 -1"), ("{}", "0")])
}

fn truth() -> Place {
    problem("long", "bool", &[("5000000000", "True"), ("3", "False")])
}

#[test]
fn cpp() {
    needs!("cpp");
    let untidy = r#"#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>
using namespace std;
#define int long long
#define size() oops
int dup, write, noise = puts("early");
class Echo {
    vector<string> sayIt(int a, int64_t b, double c, bool d, const string &s, vector<int> &e, vector<int64_t> f,
                         const vector<double> &g, vector<bool> h, vector<string> words, string t) {
        puts("debugging"); fflush(stdout); printf("more");
        double sum = a + b + c + d;
        for (auto x : e) sum += x; for (auto x : f) sum += x; for (auto x : g) sum += x; for (bool x : h) sum += x;
        words.insert(words.end(), {s, t, to_string((int)sum)});
        return words;
    }
};
main() { puts("trying"); }"#;
    accepts(&every_type(), "a.cpp", untidy, "function");
    let overloaded = "#include <vector>\nstruct Echo { static double sayIt(int n) { return n / 3.; }
        static auto sayIt(std::vector<int> v) { std::vector<double> r; for (int n : v) r.push_back(sayIt(n)); return r; } };";
    accepts(&doubles(), "a.cpp", overloaded, "function");
    let place = truth();
    accepts(
        &place,
        "a.cpp",
        "namespace my { struct Echo { bool sayIt(long long n, int m = 0) const { return n > 4e9; } }; }\nint main() {}",
        "function",
    );
    assert_fails(
        &place.solve("a.cpp", "struct Echo {\nbool sayIt(long n) {\nreturn m; } };", ""),
        "CE",
        "a.cpp:3:",
    );
}

#[test]
fn java() {
    needs!("java");
    let untidy = r#"package my.work;
import java.io.*;
import java.util.*;
public class Trial {
    class Echo {
        private Echo() {}
        private List<String> sayIt(int a, long b, double c, boolean d, String s, int[] e, List<Long> f, double[] g,
                boolean[] h, String[] words, String t) throws IOException {
            System.out.println("debugging");
            try (Writer out = new FileWriter(FileDescriptor.out)) { out.write("a long line of more debugging\n".repeat(9)); }
            double sum = a + b + c + (d ? 1 : 0);
            for (int x : e) sum += x; for (long x : f) sum += x; for (double x : g) sum += x; for (boolean x : h) if (x) sum++;
            List<String> all = new ArrayList<>(Arrays.asList(words));
            Collections.addAll(all, s, t, "" + (long) sum);
            return all;
        }
    }
    public static void main(String[] args) { System.out.println("trying"); }
}"#;
    accepts(&every_type(), "hw.java", untidy, "function");
    let streaming = "class Echo { static double[] sayIt(int[] v) { return java.util.Arrays.stream(v).mapToDouble(n -> n / 3.).toArray(); } }";
    accepts(&doubles(), "a.java", streaming, "function");
    let result =
        truth().solve("a.java", "class Echo {\nboolean sayIt(long n) {\nreturn 1 / (n - 3) == 0; } }", "");
    assert_eq!(
        (verdicts(&result["tests"]), &result["tests"][1]["hint"]["line"]),
        (vec!["AC".into(), "RE".into()], &3.into())
    );
}

const PYTHON: &str = r#"from __future__ import annotations
import os
print("early")
class Echo:
    """
def not_the_end(): pass
    """
    def sayIt(self, a, b, c, d, s, e, f, g, h, words, t) -> Unknown:
        print("debugging")
        os.write(1, b"more")
        return (*words, s, t, spell(a + b + c + d + sum(e + f + g + h)))
print(Echo().sayIt(*input().split()))
def spell(number):
    return str(int(number))
if __name__ == "__main__":
    os._exit(1)
"#;

#[test]
fn python() {
    needs!("python");
    accepts(&every_type(), "json.py", PYTHON, "function");
    accepts(
        &doubles(),
        "a.py",
        "class Echo:\n @staticmethod\n def sayIt(v): return [n / 3 for n in v]",
        "function",
    );
    let place = truth();
    accepts(&place, "a.py", "class Echo:\n def sayIt(self, n): return n > 3", "function");
    accepts(
        &place,
        "a.py",
        "# class Echo:\nclass Echo: pass\ndef sayIt(n): return n > 3\nprint(sayIt(int(input())))",
        "program",
    );
    accepts(
        &place,
        "a.py",
        "n = int(input())\nclass Echo:\n def sayIt(self, n): return n > 3\nprint(n)",
        "function",
    );
    accepts(
        &place,
        "a.py",
        "class Echo:\n def sayIt(self): print(int(input()) > 3)\nEcho().sayIt()",
        "program",
    );
    assert_fails(&place.solve("a.py", "class Echo:\n def sayIt(self, n):\n  return n >", ""), "CE", "line 3");
    assert_eq!(
        place.solve("a.py", "class Echo:\n def sayIt(self, n):\n  return [][n]", "")["tests"][0]["hint"]["line"],
        3
    );
    assert_verdict(&place.solve("a.py", "class Echo:\n def sayIt(self, n):\n  print(n > 3)", ""), "WA");
    place.judge("run a.py").says("Judged as a function");
}

#[test]
fn pypy() {
    needs!("pypy");
    accepts(&every_type(), "a.pypy", PYTHON, "function");
}

#[test]
fn rust() {
    needs!("rust");
    let untidy = r#"
fn say_it(a: i32, b: i64, c: f64, d: bool, s: &str, e: &[usize], f: Vec<i64>, g: &mut Vec<f64>, h: &Vec<bool>,
          words: &[&str], mut t: String) -> Vec<String> {
    print!("debugging\nand more");
    t += "";
    let sum = a as i64 + b + d as i64 + e.iter().sum::<usize>() as i64 + f.iter().sum::<i64>()
        + (c + g.iter().sum::<f64>()) as i64 + h.iter().filter(|x| **x).count() as i64;
    words.iter().map(|it| it.to_string()).chain([s.into(), t, sum.to_string()]).collect()
}
fn main() { println!("trying"); }"#;
    accepts(&every_type(), "a.rs", untidy, "function");
    let method = "struct Echo; impl Echo { fn sayIt(&self, v: Vec<i32>) -> Vec<f64> { v.iter().map(|&n| n as f64 / 3.).collect() } }";
    accepts(&doubles(), "a.rs", method, "function");
    let result = truth().solve("a.rs", "fn say_it(n: u64) -> bool {\n1 / (n - 3) == 0 }", "");
    assert_eq!(
        (verdicts(&result["tests"]), &result["tests"][1]["hint"]["line"]),
        (vec!["AC".into(), "RE".into()], &2.into())
    );
}

#[test]
fn an_input_that_holds_no_arguments_is_not_the_solutions_fault() {
    needs!("python");
    let result = problem("int int", "int", &[("1 x", "1")]).solve(
        "a.py",
        "class Echo:\n def sayIt(s, a, b): return a",
        "",
    );
    assert_fails(&result, "JE", "expected an int, found `x`\n --> 0.in:1:3");
}
