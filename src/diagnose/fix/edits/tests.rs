//! Each kind of slip has an edit that undoes it, at a cost that an ordinary budget reaches.

use super::*;
use crate::syntax::{Grammar, Reader};

fn structure(grammar: Grammar, source: &str) -> Structure {
    Structure::new(Reader::parsed(grammar, source), grammar)
}

/// Breaks `right` by each slip in turn, and looks for the way back.
fn assert_undone(grammar: Grammar, right: &str, slips: &[(&str, &str)], clues: &Clues) {
    for (good, bad) in slips {
        assert!(right.contains(good), "{good}");
        let wrong = right.replace(good, bad);
        let edits = for_failure(&structure(grammar, &wrong), clues, &Fragments::default());
        let essence = |text: &str| {
            if grammar == Grammar::Python { text.to_owned() } else { text.replace([' ', '\n'], "") }
        };
        let found = edits.iter().find(|edit| essence(&edit.apply(&wrong)) == essence(right));
        assert!(found.is_some_and(|edit| edit.cost < 4.5), "{bad}: {found:?}");
    }
}

#[test]
fn slips_in_c() {
    let right = r#"int main() {
    int n, i, j, sum = 0;
    double mean;
    scanf("%d", &n);
    for (i = 1; i <= n; i++) {
        for (j = i; j < n; j++)
            sum += (i + j) / 2;
        if (sum == 9) { printf("Nine"); break; }
        else sum--;
    }
    mean = (double)sum / n;
    printf("The mean is %.2f.\n", mean);
}
"#;
    let slips = [
        ("i <= n", "i < n"),
        ("j = i", "j = 1"),
        ("j++", "i++"),
        ("&n", "n"),
        ("sum = 0", "sum"),
        ("sum == 9", "sum = 9"),
        ("j++)", "j++);"),
        ("(i + j) / 2", "i + j / 2"),
        ("(double)sum", "sum"),
        (" break;", ""),
        ("else ", ""),
        ("%.2f", "%f"),
        ("%.2f.", "%.2f"),
        ("The mean is %.2f.", "%.2f"),
        ("    mean =", "    printf(\"%d\", sum);\n    mean ="),
    ];
    assert_undone(
        Grammar::C,
        right,
        &slips,
        &Clues { output: "The mean is 1.50", answer: "The mean is 1.50.", line: None },
    );
}

#[test]
fn slips_in_python() {
    let right = "def top(xs, k):\n    if not xs:\n        return []\n    best = []\n    for at in range(k):\n\
        \x20       best.append(max(xs) // 2)\n    return best\n";
    let slips = [
        ("    return best", "        return best"),
        ("return best", "print(best)"),
        ("\n    return best", ""),
        ("best.append", "bests.append"),
        ("best.append", "best = best.append"),
        ("range(k)", "range(k + 1)"),
        ("//", "/"),
        ("best = []", "best = None"),
        ("best = []", "best = ()"),
        ("    if not xs:\n        return []\n", ""),
    ];
    assert_undone(Grammar::Python, right, &slips, &Clues::default());
}

#[test]
fn a_borrowed_statement_takes_the_students_names_and_no_barred_value() {
    let lender = "def f(xs):\n    if len(xs) == 77:\n        return 5\n    seen = []\n    for x in xs:\n\
        \x20       seen.insert(0, x)\n    return seen\n";
    let fragments = Fragments::of(&[structure(Grammar::Python, lender)], &|literal| literal == "77");
    let wrong =
        "def f(items):\n    out = []\n    for item in items:\n        out.append(item)\n    return out\n";
    let edits = for_failure(&structure(Grammar::Python, wrong), &Clues::default(), &fragments);
    let variants: Vec<String> = edits.iter().map(|edit| edit.apply(wrong)).collect();
    assert!(variants.contains(&wrong.replace("append(item)", "insert(0, item)")));
    assert!(variants.iter().all(|variant| !variant.contains("77")));
}

#[test]
fn no_scrap_of_code_brings_the_edits_down() {
    let words: Vec<&str> =
        "if else for while def return print scanf int é x 1 ( ) [ ] { } ; : , = < + / . \" ' \n \n\t # f( %d ^ 2 in \\".split(' ').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..600 {
        let source: String =
            (0..random.usize(..24)).map(|_| format!("{} ", words[random.usize(..words.len())])).collect();
        let code = structure([Grammar::C, Grammar::Python, Grammar::Java][round % 3], &source);
        let fragments = Fragments::of(std::slice::from_ref(&code), &|_| false);
        let clues = Clues { output: "é 1", answer: "x: 1.5\n2", line: Some(2) };
        let edits = [
            for_failure(&code, &clues, &fragments),
            for_compile_error(&code, "a.c:1:1: error: x undeclared"),
        ];
        for edit in edits.iter().flatten() {
            assert!(
                edit.parts.iter().all(|(span, _)| source.get(span.clone()).is_some()),
                "{source:?}: {edit:?}"
            );
        }
    }
}
