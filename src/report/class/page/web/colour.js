// Colours source code by its comments, strings, numbers and keywords. Nothing but its looks depends on this.

/** @param {string} text */
const words = (text) => new Set(text.split(/\s+/));

const QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"?|'(?:\\[^]|[^'\\\n])*'?`;
/** Where an apostrophe may also stand alone. */
const DOUBLE_QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"?|'(?:\\.[^'\n]{0,8}|[^'\\\n])'`;
const TRIPLE = `"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$)`;
const SLASHES = String.raw`//.*|/\*[^]*?(?:\*/|$)`;
const C_WORDS = `abstract auto bool boolean break case catch char class const constexpr continue default delete do double
  else enum extends extern false final finally float for goto if implements import inline instanceof int interface long
  namespace new null nullptr operator override package private protected public return short signed sizeof static struct
  super switch template this throw throws true try typedef typename union unsigned using var virtual void while`;

const FAMILIES = [
  {
    extensions: "py pypy ipynb",
    comment: "#.*",
    string: `${TRIPLE}|${QUOTED}`,
    keywords: `and as assert async await break class continue def del elif else except False finally for from global if
      import in is lambda None nonlocal not or pass raise return True try while with yield`,
  },
  { extensions: "c h cc cpp cxx hpp hh java cs", comment: SLASHES, string: QUOTED, keywords: C_WORDS },
  {
    extensions: "kt",
    comment: SLASHES,
    string: `${TRIPLE}|${QUOTED}`,
    keywords: `${C_WORDS} fun in is object val when`,
  },
  {
    extensions: "js mjs cjs ts go",
    comment: SLASHES,
    string: `\`[^\`]*\`?|${QUOTED}`,
    keywords: `${C_WORDS} async await defer export func function go in let nil of range type typeof undefined`,
  },
  {
    extensions: "rs",
    comment: SLASHES,
    string: DOUBLE_QUOTED,
    keywords: `as break const continue dyn else enum false fn for if impl in let loop match mod move mut pub ref return
      self Self static struct trait true type unsafe use where while`,
  },
  {
    extensions: "sh bash rb pl r",
    comment: String.raw`(?<![^\s;])#.*`,
    string: QUOTED,
    keywords:
      "case class def do done elif else elsif end esac fi for function if in my return sub then unless until while",
  },
  {
    extensions: "hs ml pas",
    comment: String.raw`--.*|\{-[^]*?(?:-\}|$)|\(\*[^]*?(?:\*\)|$)`,
    string: DOUBLE_QUOTED,
    keywords: `begin case data do else end for fun function if import in let match module of procedure program rec then to
      type var where while with`,
  },
];

/**
 * The lines of a file, each in pieces with the name of their style.
 * @param {string} name
 * @param {string} text
 * @returns {[style: string, text: string][][]}
 */
export function colour(name, text) {
  const extension = name.toLowerCase().split(".").at(-1) ?? "";
  const family = FAMILIES.find(({ extensions }) => words(extensions).has(extension));
  /** @type {[string, string][][]} */
  const lines = [[]];
  /** @param {string} style @param {string} piece */
  function add(style, piece) {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (part) lines[lines.length - 1].push([style, part]);
    }
  }

  const source = text.replace(/\n$/, "");
  let done = 0;
  if (family) {
    const keywords = words(family.keywords);
    const token = String.raw`(${family.comment})|(${family.string})|(\d[\w.]*)|(#?[\p{L}_][\p{L}\p{N}_]*)`;
    for (const found of source.matchAll(new RegExp(token, "gu"))) {
      const [piece, comment, string, number] = found;
      const end = found.index + piece.length;
      let style = "";
      if (comment) style = "comment";
      else if (string) style = "string";
      else if (number) style = "number";
      else if (keywords.has(piece) || piece.startsWith("#")) style = "keyword";
      else if (source[end] === "(") style = "call";
      else continue;
      add("", source.slice(done, found.index));
      add(style, piece);
      done = end;
    }
  }
  add("", source.slice(done));
  return lines;
}
