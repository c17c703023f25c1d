// What class.rs, work.rs, pairs.rs and marking/desk.rs send. Points are texts, and null where there are none.

type Verdict = "AC" | "WA" | "TLE" | "MLE" | "OLE" | "RE" | "CE" | "JE" | "SKIP" | "MISSING";
type Child = Node | string | number | false | null | undefined | Child[];

interface Class {
  title: string;
  platform: string;
  shard: [number, number] | null;
  max: string;
  marker: string | null;
  penalty: string | null;
  problems: Problem[];
  students: Student[];
  rubric: Item[];
  totals: Figures;
  tested: Figures | null;
  set_up: string[];
  groups: Group[];
  pairs: Pair[];
  unmatched: [string, string][];
}

interface Problem {
  name: string;
  max: string;
  manual: { name: string; points: number }[];
  tests: { name: string; failed: number; ran: number }[];
}

interface Points {
  points: string | null;
  steps: string[];
}

interface Result extends Points {
  verdict: Verdict;
  tests: string;
}

interface Student {
  id: string;
  name: string;
  aliases: string[];
  team: string | null;
  members: string[];
  part_of: string | null;
  total: Points;
  instead: string | null;
  problems: Result[];
  is_left: boolean;
  is_late: boolean;
  days_late: number | null;
  needs_days: boolean;
  is_copy: boolean;
  notes: string[];
  entries: Entry[];
}

/** A cell of the marks, whoever it is for. */
interface Cell {
  field: "manual" | "set" | "add" | "days_late" | "comment" | "rubric" | "private" | "checked" | "use";
  problem?: string;
  name?: string;
  file?: string;
  line?: number;
}

interface Spot extends Cell {
  student: string;
}

interface Entry {
  spot: Spot;
  value: string;
  by: string | null;
}

interface Edit {
  spot: Spot;
  before: string;
  after: string;
}

interface Item {
  name: string;
  problem: string | null;
  words: string;
  points: string | null;
  by: string | null;
}

interface Figures {
  count: number;
  mean: string | null;
  median: string | null;
  max: string;
  bins: number[];
}

interface Group {
  problem: string;
  headline: string;
  is_suspect: boolean;
  message: string | null;
  example: Failure | null;
  students: number[];
}

interface Passage {
  file: number;
  first_line: number;
  last_line: number;
}

interface Pair {
  problem: number;
  students: [number, number];
  similarity: number | null;
  is_same: boolean;
  shared: [Passage[], Passage[]];
  is_cleared: boolean;
}

interface Work {
  problems: Submission[];
  repairs: string[];
  unused: [string, string][];
  candidates: string[];
}

interface Submission {
  summary: string | null;
  message: string | null;
  groups: string[];
  files: Source[];
  failures: Failure[];
  fix: { file: string; line: number; diff: string } | null;
}

interface Source {
  name: string;
  text: string;
  lack: string | null;
}

interface Failure {
  name: string;
  verdict: Verdict;
  message: string | null;
  hint: string | null;
  line: number | null;
  diff: { side: "both" | "expected" | "output"; number: number; pieces: string[] }[];
  exhibits: [string, string][] | null;
}

interface Status {
  version: number;
  grading: number;
  is_behind: boolean;
  is_unfinished: boolean;
  bad_marks: string | null;
  bad_reports: string | null;
}

/** What fills the page below its bar. */
interface View {
  element: HTMLElement;
  /** Called once the element is on the page. */
  shown?: () => void;
  /** Gives true if it has used a key that was pressed outside any field. */
  press?: (key: string) => boolean;
}
