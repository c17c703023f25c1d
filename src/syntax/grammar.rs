//! Makes an outline from a tree-sitter parse. The grammars are C, so this runs only in the confined child.
//!
//! The grammars name most things alike, so one walk serves them all, with a list of the node kinds for each thing.

use tree_sitter::{Node, Parser, Tree};

use super::outline::blank;
use super::{Definition, DefinitionKind, Grammar, Import, Marks, Outline, Span, Token, TokenKind, lexer};

const COMMENTS: [&str; 5] = ["comment", "line_comment", "block_comment", "html_comment", "hash_bang_line"];
const TEXTS: [&str; 10] = [
    "string_content",
    "string_fragment",
    "multiline_string_fragment",
    "raw_string_content",
    "interpreted_string_literal_content",
    "raw_string_literal_content",
    "escape_sequence",
    "character",
    "regex_pattern",
    "jsx_text",
];
/// Literals of one character that are a single node with their quotes.
const CHARACTERS: [&str; 3] = ["character_literal", "char_literal", "rune_literal"];
const PREAMBLES: [&str; 10] = [
    "preproc_include",
    "preproc_call",
    "using_declaration",
    "import_statement",
    "import_from_statement",
    "future_import_statement",
    "import_declaration",
    "package_declaration",
    "package_clause",
    "use_declaration",
];
/// The signs directly under these are operators.
const OPERATIONS: [&str; 13] = [
    // The arguments of a Rust macro, which are not parsed further.
    "token_tree",
    "binary_expression",
    "binary_operator",
    "comparison_operator",
    "boolean_operator",
    "unary_expression",
    "unary_operator",
    "update_expression",
    "assignment_expression",
    "augmented_assignment",
    "augmented_assignment_expression",
    "compound_assignment_expr",
    "range_expression",
];

pub fn outline(grammar: Grammar, text: String) -> Option<Outline> {
    let tree = parse(grammar, &text)?;
    let mut outline = walk(&tree, &text);
    outline.text = text;
    // A macro or a slip inside one function can cost the parser the class around it, so it tries without them.
    if tree.root_node().has_error() && grammar != Grammar::Python {
        let skeleton = blank(&outline.text, &bodies(&outline));
        outline.definitions = walk(&parse(grammar, &skeleton)?, &skeleton).definitions;
    }
    outline.mains = mains(grammar, &outline);
    Some(outline)
}

fn parse(grammar: Grammar, text: &str) -> Option<Tree> {
    let language = match grammar {
        Grammar::C => tree_sitter_c::LANGUAGE,
        Grammar::Cpp => tree_sitter_cpp::LANGUAGE,
        Grammar::Python => tree_sitter_python::LANGUAGE,
        Grammar::Java => tree_sitter_java::LANGUAGE,
        Grammar::Rust => tree_sitter_rust::LANGUAGE,
        Grammar::Go => tree_sitter_go::LANGUAGE,
        Grammar::Javascript => tree_sitter_javascript::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser.set_language(&language.into()).ok()?;
    parser.parse(text, None)
}

/// What is known of a node from those around it.
#[derive(Clone, Copy, Default)]
struct Context {
    /// The index of the innermost definition.
    definition: Option<usize>,
    is_in_function: bool,
    is_preamble: bool,
    is_in_operation: bool,
}

/// It keeps a stack of its own, since a source may be nested to any depth.
fn walk(tree: &Tree, text: &str) -> Outline {
    let mut outline = Outline::default();
    let mut cursor = tree.walk();
    let mut contexts = vec![Context::default()];
    while let Some(&context) = contexts.last() {
        if let Some(inner) = visit(cursor.node(), context, text, &mut outline)
            && cursor.goto_first_child()
        {
            contexts.push(inner);
            continue;
        }
        while !cursor.goto_next_sibling() && contexts.pop().is_some() && cursor.goto_parent() {}
    }
    outline
}

/// Gives the context of the node's children, unless the node is a whole token.
fn visit(node: Node, context: Context, text: &str, outline: &mut Outline) -> Option<Context> {
    let kind = node.kind();
    let span = node.byte_range();
    let is_leaf = node.child_count() == 0;
    if span.is_empty() {
        return None;
    } else if COMMENTS.contains(&kind) {
        outline.comments.push(span);
        return None;
    } else if TEXTS.contains(&kind) {
        add_token(outline, span, TokenKind::Text, context);
        return None;
    } else if CHARACTERS.contains(&kind) && is_leaf {
        add_token(outline, span.start + 1..span.end - 1, TokenKind::Text, context);
        return None;
    } else if kind == "preproc_arg" {
        // The grammar takes the text of a macro as one token.
        lexer::lex(text, span, &Marks::of(&[["//", "\n"], ["/*", "*/"]], &["\"", "'"]), outline);
        return None;
    } else if is_leaf {
        let kind = kind_of_token(kind, text.get(span.clone())?, context);
        add_token(outline, span, kind, context);
        return None;
    }

    add_imports(node, text, &mut outline.imports);
    if matches!(kind, "package_declaration" | "package_clause") {
        outline.package = name_among(node).map(|name| name.byte_range());
    }
    let mut inner = Context {
        is_preamble: context.is_preamble || PREAMBLES.contains(&kind),
        is_in_operation: OPERATIONS.contains(&kind),
        ..context
    };
    if !context.is_in_function
        && let Some(definition) = definition(node, context.definition, text)
    {
        inner.definition = Some(outline.definitions.len());
        inner.is_in_function = !matches!(definition.kind, DefinitionKind::Type | DefinitionKind::Scope);
        outline.definitions.push(definition);
    }
    Some(inner)
}

fn kind_of_token(node: &str, text: &str, context: Context) -> TokenKind {
    let first = text.chars().next().unwrap_or_default();
    if node.ends_with("identifier") {
        TokenKind::Name
    } else if first.is_ascii_digit() || node == "number_literal" {
        TokenKind::Number
    } else if node == "string_start" || text.ends_with('"') || "()[]{},;.".contains(text) {
        TokenKind::Punctuation
    } else if context.is_in_operation && (!first.is_alphabetic() || matches!(text, "and" | "or")) {
        TokenKind::Operator
    } else if first.is_alphabetic() || first == '_' {
        TokenKind::Keyword
    } else {
        TokenKind::Punctuation
    }
}

/// The pieces of one string, such as its escapes, become one token.
fn add_token(outline: &mut Outline, span: Span, kind: TokenKind, context: Context) {
    match outline.tokens.last_mut() {
        Some(last) if kind == TokenKind::Text && last.kind == kind && last.span.end == span.start => {
            last.span.end = span.end;
        }
        _ => outline.tokens.push(Token { span, kind, is_preamble: context.is_preamble }),
    }
}

fn add_imports(node: Node, text: &str, imports: &mut Vec<Import>) {
    let field = |name| node.child_by_field_name(name);
    match node.kind() {
        "preproc_include" | "import_spec" => imports.extend(field("path").and_then(path_import)),
        "import_statement" | "export_statement" if field("source").is_some() => {
            imports.extend(field("source").and_then(path_import));
        }
        "call_expression" => {
            let callee = field("function").and_then(|callee| text.get(callee.byte_range()));
            if matches!(callee, Some("require" | "import")) {
                imports.extend(field("arguments").and_then(|list| list.named_child(0)).and_then(path_import));
            }
        }
        "import_statement" => imports.extend(imported_names(node).into_iter().map(module_import)),
        "import_from_statement" => {
            if let Some(module) = field("module_name") {
                imports.push(Import { members: imported_names(node), ..module_import(module.byte_range()) });
            }
        }
        "import_declaration" => imports.extend(name_among(node).map(|name| module_import(name.byte_range()))),
        "mod_item" if field("body").is_none() => {
            imports.extend(field("name").map(|name| module_import(name.byte_range())));
        }
        _ => {}
    }
}

fn module_import(span: Span) -> Import {
    Import { span, is_quoted: false, members: Vec::new() }
}

/// Of a path in quotes or in angle brackets.
fn path_import(path: Node) -> Option<Import> {
    let span = path.start_byte() + 1..path.end_byte().checked_sub(1)?;
    let is_quoted = path.kind() != "system_lib_string";
    path.kind().contains("string").then(|| Import { is_quoted, ..module_import(span) })
}

/// Of a Python import, without what they are renamed to.
fn imported_names(import: Node) -> Vec<Span> {
    let mut cursor = import.walk();
    let names = import.children_by_field_name("name", &mut cursor);
    names.map(|name| name.child_by_field_name("name").unwrap_or(name).byte_range()).collect()
}

fn name_among(node: Node) -> Option<Node> {
    node.named_children(&mut node.walk()).find(|child| child.kind().ends_with("identifier"))
}

fn definition(node: Node, parent: Option<usize>, text: &str) -> Option<Definition> {
    let body = node.child_by_field_name("body");
    let (name, parameters) = declared(node);
    let has_modifier = |modifier: &str| {
        let first =
            node.child(0).filter(|first| matches!(first.kind(), "modifiers" | "storage_class_specifier"));
        let words = first.and_then(|first| text.get(first.byte_range())).unwrap_or_default();
        words.split_whitespace().any(|word| word == modifier)
    };
    let kind = match node.kind() {
        "function_definition" | "function_declaration" | "function_item" | "method_declaration" => {
            DefinitionKind::Function
        }
        "constructor_declaration" => DefinitionKind::Function,
        "field_declaration" if parameters.is_some() => DefinitionKind::Function,
        "class_specifier" | "struct_specifier" if body.is_some() => DefinitionKind::Type,
        "class_definition" | "class_declaration" | "interface_declaration" | "enum_declaration" => {
            DefinitionKind::Type
        }
        "record_declaration" | "annotation_type_declaration" => DefinitionKind::Type,
        "struct_item" | "enum_item" | "trait_item" | "type_spec" => DefinitionKind::Type,
        "namespace_definition" | "impl_item" | "mod_item" => DefinitionKind::Scope,
        "declaration" if parameters.is_none() && !has_modifier("extern") => DefinitionKind::Variable,
        "assignment" | "variable_declarator" | "var_spec" | "const_spec" => DefinitionKind::Variable,

        _ => return None,
    };
    let mut definition = Definition {
        kind,
        name: name.unwrap_or_default(),
        span: node.byte_range(),
        body: body.map(|body| body.byte_range()),
        parameters: Vec::new(),
        parent,
        is_public: has_modifier("public"),
    };
    if let Some(list) = parameters {
        for parameter in list.named_children(&mut list.walk()) {
            if !COMMENTS.contains(&parameter.kind()) {
                definition.parameters.push(parameter.byte_range());
            }
        }
    }
    Some(definition)
}

/// The name that a node declares, and its list of parameters. C wraps both in one declarator after another.
fn declared(mut node: Node) -> (Option<Span>, Option<Node>) {
    let mut parameters = None;
    loop {
        parameters = node.child_by_field_name("parameters").or(parameters);
        let inner = match node.kind() {
            "impl_item" | "generic_type" => node.child_by_field_name("type"),
            "reference_declarator" | "parenthesized_declarator" => node.named_child(0),
            // All operators go by the keyword, which is how another file's declaration names them.
            "operator_name" => node.child(0),
            "destructor_name" => node.named_child(0),
            _ => ["name", "declarator", "left"].into_iter().find_map(|field| node.child_by_field_name(field)),
        };
        match inner {
            Some(inner) => node = inner,
            None => return ((node.child_count() == 0).then(|| node.byte_range()), parameters),
        }
    }
}

/// What stands between the braces that follow a list of parameters.
fn bodies(outline: &Outline) -> Vec<Span> {
    let mut bodies = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    for (index, token) in outline.tokens.iter().enumerate() {
        if token.kind != TokenKind::Punctuation {
            continue;
        }
        match outline.word(index) {
            "{" if depth > 0 => depth += 1,
            "{" if index > 0 && matches!(outline.word(index - 1), ")" | "const") => {
                depth = 1;
                start = token.span.end;
            }
            "}" if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    bodies.push(start..token.span.start);
                }
            }
            _ => {}
        }
    }
    bodies
}

/// Tokens tell, since they are right even in a source that does not parse.
fn mains(grammar: Grammar, outline: &Outline) -> Vec<Span> {
    let mut mains = Vec::new();
    let mut depth = 0_usize;
    for (index, token) in outline.tokens.iter().enumerate() {
        let before = index.checked_sub(1).map_or("", |before| outline.word(before));
        match (token.kind, outline.word(index)) {
            (TokenKind::Punctuation, "{") => depth += 1,
            (TokenKind::Punctuation, "}") => depth = depth.saturating_sub(1),
            (TokenKind::Name, "__name__") if grammar == Grammar::Python && before == "if" => {
                mains.push(token.span.clone());
            }
            (TokenKind::Name, "main") if outline.word(index + 1) == "(" => {
                let is_defined = match grammar {
                    Grammar::C | Grammar::Cpp => depth == 0 && before != "::" && !before.ends_with("define"),
                    Grammar::Java => before == "void",
                    Grammar::Rust | Grammar::Go => depth == 0 && matches!(before, "fn" | "func"),
                    Grammar::Python | Grammar::Javascript => false,
                };
                if is_defined {
                    mains.push(token.span.clone());
                }
            }
            _ => {}
        }
    }
    mains
}
