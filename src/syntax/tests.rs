use proptest::prelude::*;

use super::Grammar::*;
use super::*;

/// The code without blanks.
fn code(grammar: Grammar, source: &str) -> String {
    Reader::parsed(grammar, source).code().split_whitespace().collect()
}

/// Each definition with those around it, and its parameters.
fn definitions(grammar: Grammar, source: &str) -> Vec<String> {
    let outline = Reader::parsed(grammar, source);
    let show = |(index, definition): (usize, &Definition)| {
        let parameters: Vec<&str> = definition.parameters.iter().map(|span| outline.at(span)).collect();
        format!("{} {}", outline.path_of(index).join("."), parameters.join(", ")).trim_end().to_owned()
    };
    outline.definitions.iter().enumerate().map(show).collect()
}

#[test]
fn comments_and_strings_go_and_all_code_stays() {
    for (grammar, source, expected) in [
        (C, "int a = '\"'; /* \" */ char *b = \"\\\" //\"; // c \\\n d", "inta='';char*b=\"\";"),
        (C, "#define S(a) /* no */ sort(a, \"no\") // no\n", "#defineS(a)sort(a,\"\")"),
        (C, "#if 0\ndon't\n#endif\nint f() { sort(); }", "#if0don't#endifintf(){sort();}"),
        (Cpp, "auto a = 1'000; auto b = R\"x()\")x\"; int c;", "autoa=1'000;autob=R\"x()x\";intc;"),
        (Python, "f\"no { {0: 0}[0] + sorted(a):>{w()}} {{no}}\" # no", "f\"{{0:0}[0]+sorted(a):>{w()}}\""),
        (Python, "f'{f\"{a['no']} no\"}'\n'''no\n'no' '''", "f'{f\"{a['']}\"}'''''''"),
        (
            Java,
            "class A { String a = \"\"\"\n no \" \"\"\"; char b = '\"'; }",
            "classA{Stringa=\"\"\"\"\"\";charb='';}",
        ),
        (Rust, "fn f<'a>() { /* /* no */ no */ g('\\'', r#\"\"no\"#) }", "fnf<'a>(){g('',r#\"\"#)}"),
        (Go, "package a\nvar b, c = `no\n\"`, '\"' // no", "packageavarb,c=``,''"),
        (
            Javascript,
            "a.replace(/'/g, 'no').sort(); b / c / `no ${`${d()}`}`",
            "a.replace(//g,'').sort();b/c/`${`${d()}`}`",
        ),
    ] {
        assert_eq!(code(grammar, source), expected, "{source}");
    }
}

#[test]
fn a_language_with_no_grammar_goes_by_its_marks() {
    let mut marks = Marks::of(&[["#", "\n"]], &["'"]);
    marks.strings.push(["\"", "\"", "#{"].map(String::from).into());
    let code = |source| blanked(source, &marks).split_whitespace().collect::<String>();
    assert_eq!(code("a # no\n'no \\' #' // b"), "a''//b");
    assert_eq!(code("\"no #{ {b: \"#{c} no\"} } no\" d"), "\"#{{b:\"#{c}\"}}\"d");
    assert_eq!(code("it's\nsort"), "it'sort");
}

#[test]
fn definitions_have_their_names_and_parameters() {
    let cpp = "namespace n { struct A { int f(int a, map<int, int> b = {}); int *g() { int local; } }; }\n\
               int A::f() {} bool operator<(A a, A b) {} int count = 0; extern int other; int declared(int);";
    assert_eq!(
        definitions(Cpp, cpp),
        ["n", "n.A", "n.A.f int a, map<int, int> b = {}", "n.A.g", "f", "operator A a, A b", "count"]
    );
    let python = "class A:\n  @b\n  def f(self, a=(1, 2)):\n    def inner(): pass\nadd = max";
    assert_eq!(definitions(Python, python), ["A", "A.f self, a=(1, 2)", "add"]);
    assert_eq!(
        definitions(Rust, "struct A; impl A { fn f(&self, a: &[i32]) {} }"),
        ["A", "A", "A.f &self, a: &[i32]"]
    );
    assert_eq!(definitions(Java, "class A { record B(int a) { void f() {} } }"), ["A", "A.B int a", "A.B.f"]);
}

#[test]
fn what_does_not_parse_inside_a_function_costs_no_definition() {
    let source = "class A { public: int f(int n) { REP(i, n) FOR(j, 0, n) if (x) DO(;) else ELSE ] s += ( ; }\n\
                  int g() const { EACH(it, m) { @ } } };";
    assert_eq!(definitions(Cpp, source), ["A", "A.f int n", "A.g"]);
}

#[test]
fn a_main_is_found_where_it_is_defined() {
    for (grammar, source, count) in [
        (C, "main() { main(); }", 1),
        (C, "/* int main() */ char *a = \"main(\"; int domain();", 0),
        (Cpp, "#define int long long\nsigned main() { REP(i, n) {", 1),
        (Cpp, "struct A { int main(); }; int A::main() {}", 0),
        (Java, "class A { static void main(String[] a) { main(a) } }", 1),
        (Rust, "mod a { fn main() {} }", 0),
        (Go, "package main\nfunc main() {}", 1),
        (Python, "def main(): pass\nif __name__ == '__main__': main()", 1),
    ] {
        assert_eq!(Reader::parsed(grammar, source).mains.len(), count, "{source}");
    }
}

#[test]
fn a_script_acts_if_it_reads_or_prints_at_its_top() {
    let acts = |source| Reader::parsed(Python, source).acts_when_loaded();
    assert!(["print(1)", "a = 1\nb = int(input())", "for a in sys.stdin:\n  f(a)"].into_iter().all(acts));
    assert!(
        !["def f(): input()", "def f():\n  print(1)", "input = sys.stdin.readline # print"]
            .into_iter()
            .any(acts)
    );
}

#[test]
fn bytes_that_are_not_utf8_keep_their_offsets() {
    let dialect = Dialect { grammar: Some(C), ..Dialect::default() };
    let source = b"/* \xa3\xa3 */ int main() {}";
    let outline = Reader::for_tests().outline(&dialect, source).unwrap();
    assert_eq!(edited(source, vec![(outline.mains[0].clone(), "f".into())]), b"/* \xa3\xa3 */ int f() {}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_keeps_its_lines_and_its_tokens_in_order(source in r##"[aRréf${}`1"'#/*\\()\n]{0,24}"##, grammar in 0..7_usize) {
        let lines = |text: &str| text.split('\n').map(str::len).collect::<Vec<_>>();
        let outline = Reader::parsed([C, Cpp, Python, Java, Rust, Go, Javascript][grammar], &source);
        prop_assert_eq!(lines(&outline.code()), lines(&source));
        prop_assert!(outline.tokens.is_sorted_by_key(|token| token.span.start));
        prop_assert_eq!(lines(&blanked(&source, &Marks::of(&[["/*", "*/"]], &["\"", "'"]))), lines(&source));
    }
}
