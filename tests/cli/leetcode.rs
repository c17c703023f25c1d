//! Solutions as they are submitted to LeetCode, and tests where an editor keeps them.

use serde_json::json;

use crate::needs;
use crate::support::*;

/// Each is a folder of leetgo's.
const PROBLEMS: [(&str, &str); 4] = [
    // Hangs the list's head under the node that is named.
    (
        "nodes",
        "input:\n[1,2]\n[5,null,7,6]\n6\noutput:\n[5,null,7,6,null,1]\n\ninput:\n[]\n[3]\n3\noutput:\n[3]\n",
    ),
    // Fills the first row of the grid with the letter, in place.
    ("grid", "input:\n[[\"a\",\"b\"],[],[\"\\\"\"]]\n\"\\u0041\"\noutput:\n[[\"A\", \"A\"],[],[\"\\\"\"]]\n"),
    // Keeps words, and gives their mean length and a list of their lengths.
    (
        "calls",
        "input:\n[\"WordBag\",\"add\",\"meanLength\",\"add\",\"lengths\"]\n[[[\"a b\",\"\"]],[\"c\"],[],[\"d\\te\"],[]]\n\
         output:\n[null, null, 1.33333, null, [3,0,1,3]]\n",
    ),
    ("graph", "input:\n[[2],[1]]\noutput:\n[[2],[1]]\n"),
];

/// Judges a solution of each problem, with no settings and amid code that is not to be judged.
#[track_caller]
fn judge_all(extension: &str, comment: &str, solutions: [&str; 4]) {
    let place = Place::new();
    let mut command = "run --format json".to_owned();
    for ((name, tests), solution) in PROBLEMS.into_iter().zip(solutions) {
        let source =
            format!("not code\n{comment} @lc code=begin\n{solution}\n{comment} @lc code=end\nnor this\n");
        place
            .file(&format!("{name}/testcases.txt"), tests)
            .file(&format!("{name}/solution.{extension}"), source);
        command += &format!(" {name}/solution.{extension}");
    }
    let ran = place.judge(&command).exits(2).says("Node").says("of `f` is not supported");
    assert_eq!(ran.verdicts(), ["AC", "AC", "AC", "JE"], "{}", ran.stdout);
}

#[test]
fn python() {
    needs!("python");
    let nodes = "class Solution:
    def f(self, head: Optional[ListNode], root: 'TreeNode', at: TreeNode) -> Optional[TreeNode]:
        at.left = head and TreeNode(self.first(head))
        return root
    @cache
    def first(self, head: ListNode) -> int: return min(head.val, inf)";
    let grid = "class Solution:\n def f(self, grid: List[List[str]], letter: str) -> None:\n  grid[0] = [letter] * 2";
    let calls = "class WordBag:
    def __init__(self, words: List[str]): self.words = deque(words)
    def add(self, word: str) -> None: self.words.append(word)
    def meanLength(self) -> float: return statistics.mean(self.lengths())
    def lengths(self): return [len(word) for word in self.words]";
    judge_all(
        "py",
        "#",
        [nodes, grid, calls, "class Solution:\n def f(self, node: Optional['Node']): return node"],
    );
}

#[test]
#[ignore = "slow"]
fn cpp() {
    needs!("cpp");
    let nodes = "class Solution { public: TreeNode *f(ListNode *head, TreeNode *root, TreeNode *at) {
        if (head) at->left = new TreeNode(head->val); return root; } };";
    let grid = "class Solution { public: void f(vector<vector<char>> &grid, char letter) { ranges::fill(grid[0], letter); } };";
    let calls = "class WordBag { vector<int> all; public:
        WordBag(vector<string> &words) { for (auto &word : words) add(word); }
        void add(string word) { all.push_back(word.size()); }
        double meanLength() { return 1. * accumulate(all.begin(), all.end(), 0) / all.size(); }
        vector<int> lengths() { return all; } };";
    judge_all(
        "cpp",
        "//",
        [nodes, grid, calls, "class Solution { public: Node *f(Node *node) { return node; } };"],
    );
}

#[test]
#[ignore = "slow"]
fn java() {
    needs!("java");
    let nodes = "class Solution { public TreeNode f(ListNode head, TreeNode root, TreeNode at) {
        if (head != null) at.left = new TreeNode(new Pair<>(head.val, 0).getKey()); return root; } }";
    let grid =
        "class Solution { public void f(char[][] grid, char letter) { Arrays.fill(grid[0], letter); } }";
    let calls = "class WordBag { List<Integer> all = new ArrayList<>();
        public WordBag(String[] words) { for (String word : words) add(word); }
        public void add(String word) { all.add(word.length()); }
        public double meanLength() { return all.stream().collect(Collectors.averagingInt(it -> it)); }
        public List<Integer> lengths() { return all; } }";
    judge_all(
        "java",
        "//",
        [nodes, grid, calls, "class Solution { public Node f(Node node) { return node; } }"],
    );
}

#[test]
#[ignore = "slow"]
fn rust() {
    needs!("rust");
    let nodes = "use std::rc::Rc;
    impl Solution { pub fn f(head: Option<Box<ListNode>>, root: Option<Rc<RefCell<TreeNode>>>,
            at: Option<Rc<RefCell<TreeNode>>>) -> Option<Rc<RefCell<TreeNode>>> {
        at?.borrow_mut().left = head.map(|head| Rc::new(RefCell::new(TreeNode::new(head.val))));
        root } }";
    let grid = "struct Solution; impl Solution { pub fn f(grid: &mut Vec<Vec<char>>, letter: char) { grid[0].fill(letter) } }";
    let calls = "struct WordBag { all: Vec<i32> } impl WordBag {
        fn new(words: Vec<String>) -> Self { Self { all: words.iter().map(|word| word.len() as i32).collect() } }
        fn add(&mut self, word: String) { self.all.push(word.len() as i32) }
        fn mean_length(&self) -> f64 { self.all.iter().sum::<i32>() as f64 / self.all.len() as f64 }
        fn lengths(&self) -> Vec<i32> { self.all.clone() }
        fn helper(&self, _: Box<i32>) {} }";
    judge_all(
        "rs",
        "//",
        [nodes, grid, calls, "impl Solution { pub fn f(node: Box<Node>) -> Box<Node> { node } }"],
    );
}

#[test]
fn a_reference_shows_the_signature_and_a_student_does_not() {
    needs!("python");
    let place = Place::new();
    let reverse = "class Solution:\n def flip(self, a: List[int]) -> List[int]: return a[::-1]\n";
    place.file("p/1.in", "[1,2]").file("p/1.out", "[2, 1]").file("p/2.in", "[]").file("p/2.out", "[]");
    place.file("class/ada.py", reverse).file("class/bo.py", "print(eval(input())[::-1])");
    place.file("class/cy.py", reverse.replace("[::-1]", ""));
    assert_eq!(place.judge("run -p p class/ada.py --format json").exits(0).first()["form"], "function");
    assert_eq!(graded(&place)("ada")["score"], 0.0);
    place.file("p/solutions/accepted/a.py", reverse);
    let result = graded(&place);
    assert_eq!(["ada", "bo", "cy"].map(|student| result(student)["score"].take()), [100.0, 100.0, 50.0]);

    place.file("node/1.in", "[1,2,3]\n3").file("node/1.out", "3");
    let source = "class Solution:\n def f(self, root: TreeNode, node: TreeNode) -> TreeNode: return node";
    assert_verdict(&place.solve("node.py", source, "-p node"), "AC");

    place.file("q/problem.toml", "[function]\nclass = 'Box'").file("q/1.in", "[\"Box\",\"get\"]\n[[4],[]]");
    place.file("q/1.out", "[null,4]");
    let source = "class Box:\n def __init__(self, n): self.n = n\n def get(self): return self.n";
    assert_verdict(&place.solve("box.py", source, "-p q"), "AC");
}

#[test]
fn the_statement_says_whether_order_counts() {
    needs!("python");
    let place = Place::new();
    place.file("testcases.txt", "target_case: 0\n\ninput:\n[2,1]\noutput:\n[1,2]\n\ninput:\n[7]\noutput:\n");
    let source = "class Solution:\n def f(self, a: List[int]) -> List[int]: return a";
    assert_verdict(&place.solve("solution.py", source, ""), "WA");
    place.file("question.md", "You may return the answer in **any\norder**.");
    place.judge("run solution.py").exits(0).says("leetgo/2").says("[7]");
    place.file("testcases.txt", "input:\n[2,1]\noutput:\n2, nums = [1,2]\n");
    assert_fails(&place.solve("solution.py", source, ""), "JE", "is no result of `f`");
}

#[test]
fn another_result_gets_no_verdict_where_the_statement_allows_several() {
    needs!("python");
    let place = Place::new();
    place.file("testcases.txt", "input:\n[2,4]\noutput:\n2\n");
    place.file("question.md", "Give an even item. If there are several, return **any** of them.");
    let source = |index| format!("class Solution:\n def f(self, a: List[int]) -> int: return a[{index}]");
    assert_verdict(&place.solve("solution.py", source(0), ""), "AC");
    assert_fails(&place.solve("solution.py", source(1), ""), "JE", "the result 4 is not the saved 2");
    assert_verdict(&place.solve("solution.py", source(1), "--compare lines"), "WA");
    assert_verdict(&place.solve("solution.py", source(2), ""), "RE");
}

#[test]
fn a_damaged_answer_is_no_wrong_answer() {
    needs!("python");
    let place = Place::new();
    place.file("testcases.txt", "input:\n\"a\"\noutput:\n\"\n\ninput:\n\"b\"\noutput:\n\"b\"\n");
    let source = "class Solution:\n def f(self, a: str) -> str: return a";
    assert_fails(&place.solve("solution.py", source, ""), "JE", "is no result of `f`");
}

#[test]
fn a_library_of_the_site_that_is_absent_is_not_the_solutions_fault() {
    needs!("python");
    let place = Place::new();
    place.file("testcases.txt", "input:\n[2,1]\noutput:\n1\n");
    // This makes the import fail, whether or not the library is installed.
    let source = "class Solution:\n def f(self, a: List[int]) -> int:
  sys.path.clear()\n  from sortedcontainers import SortedList\n  return SortedList(a)[0]";
    assert_fails(
        &place.solve("solution.py", source, ""),
        "JE",
        "`sortedcontainers`, which this Python lacks",
    );
}

#[test]
fn each_solution_finds_its_tests_or_is_named() {
    needs!("unix");
    let place = Place::new();
    let saved = |output: &str, path: &str| {
        json!({"tests": [{"id": 1, "input": "2\n", "output": output}], "timeLimit": 1500, "srcPath": path})
            .to_string()
    };
    let own = place.path("").canonicalize().unwrap().join("cf/B_2.sh");
    place.file("cf/.cph/.A.sh_0f.prob", saved("2\n", "/moved/A.sh")).file("cf/.cph/.I.sh_0f.prob", "{");
    place.file("cf/.cph/.B_2.sh_0f.prob", saved("3\n", own.to_str().unwrap()));
    place.file("cf/.cph/.B_2.sh_1f.prob", saved("2\n", "/moved/B_2.sh"));
    place.file("a/js/sample-1.in", "1").file("a/js/sample-1.out", "1");
    for name in ["cf/A.sh", "cf/B_2.sh", "cf/I.sh", "a/main.sh", "zeta/main.sh"] {
        place.file(name, "cat");
    }
    let ran = place.judge("run --format json cf/A.sh zeta/main.sh cf/I.sh cf/B_2.sh a/main.sh").exits(2);
    let ran = ran.says("found no tests for this solution\n --> zeta/main.sh").says(".I.sh_0f.prob");
    assert_eq!(ran.verdicts(), ["AC", "WA", "AC"]);
    let table = place.judge("run cf/B_2.sh").exits(1).stdout;
    let rerun = table.lines().find_map(|line| line.split_once("rerun    judge ")).unwrap().1;
    place.judge(rerun).exits(1).says("expected 3, got 2");
    place.judge("generate -p cf/.cph/.A.sh_0f.prob").exits(2).says("another tool's format");
    place.file("cf/I.sh", "echo \"$#: $2\"").judge("exec cf/I.sh -- -t 'a b'").exits(0).says("2: a b");
    assert_eq!(place.path("cf/.cph").read_dir().unwrap().count(), 4);
}
