//! What a test calls: a class, and the name and the types of its method.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The class that a solution may define instead of being a program.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Signature {
    pub class: String,
    /// With none, a test is a list of calls, and the types are those of the solution's own methods.
    pub method: Option<Method>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Method {
    pub name: String,
    pub parameters: Vec<Type>,
    pub returns: Type,
}

impl Method {
    /// The type of what is judged. If the method returns nothing, that is its first argument as it is afterwards.
    pub fn result(&self) -> Type {
        match self.parameters.first() {
            Some(&first) if self.returns == Type::VOID => first,
            _ => self.returns,
        }
    }
}

/// Written as its scalar, with a `[]` for each level of arrays.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Type {
    pub scalar: Scalar,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub enum Scalar {
    Int,
    Long,
    Double,
    Bool,
    Char,
    String,
    ListNode,
    TreeNode,
    Void,
    /// Any JSON value, where Python states no type.
    Any,
}

/// The deepest arrays, in a type and in a test.
pub const MAX_DEPTH: usize = 32;

const SUPPORTED: &str = "int, long, double, bool, char, string, ListNode or TreeNode";

/// The words of a type in code that make it an array, and those that change nothing for a driver.
const ARRAYS: [&str; 7] = ["vector", "List", "list", "ArrayList", "Sequence", "Vec", "..."];
#[rustfmt::skip]
const FILLERS: [&str; 22] = [
    "const", "constexpr", "static", "inline", "virtual", "struct", "std", "final", "public", "private", "protected",
    "synchronized", "java", "util", "typing", "Optional", "None", "mut", "Option", "Box", "Rc", "RefCell",
];

impl Type {
    pub const VOID: Self = Self::of(Scalar::Void);
    pub const ANY: Self = Self::of(Scalar::Any);

    pub const fn of(scalar: Scalar) -> Self {
        Self { scalar, depth: 0 }
    }

    /// Of an array's items.
    pub fn item(self) -> Self {
        Self { depth: self.depth.saturating_sub(1), ..self }
    }

    pub fn has_nodes(self) -> bool {
        matches!(self.scalar, Scalar::ListNode | Scalar::TreeNode)
    }

    /// The type that is written so in any of the four languages, if a driver can handle it.
    pub fn in_code(written: &str) -> Option<Self> {
        let mut depth = 0;
        let mut names = Vec::new();
        let mut last = "";
        for found in crate::support::text::pattern!(r"\w+|\.\.\.|\[\s*\]|[\[,(*]").find_iter(written) {
            match found.as_str() {
                // In `List[int]`, the bracket only holds the items' type. In `&[i32]` it is the array.
                "[" if ARRAYS.contains(&last) || last == "Optional" => {}
                word if ARRAYS.contains(&word) || word.starts_with('[') => depth += 1,
                word if FILLERS.contains(&word) => {}
                word => names.push(word),
            }
            last = found.as_str();
        }
        let scalar = match names.join(" ").as_str() {
            "" if depth > 0 => Scalar::Any,
            "" | "void" | "(" => Scalar::Void,
            "Any" => Scalar::Any,
            "int" | "Integer" | "short" | "i32" | "i16" | "i8" | "u16" | "u8" | "int32_t" => Scalar::Int,
            "long" | "Long" | "long long" | "long int" | "long long int" | "unsigned" | "unsigned int"
            | "unsigned long" | "unsigned long long" | "size_t" | "int64_t" | "uint32_t" | "uint64_t"
            | "i64" | "u32" | "u64" | "isize" | "usize" | "i128" => Scalar::Long,
            "double" | "Double" | "float" | "Float" | "long double" | "f64" | "f32" => Scalar::Double,
            "bool" | "boolean" | "Boolean" => Scalar::Bool,
            "char" | "Character" => Scalar::Char,
            "string" | "String" | "str" | "string_view" => Scalar::String,
            "ListNode" | "ListNode *" => Scalar::ListNode,
            "TreeNode" | "TreeNode *" => Scalar::TreeNode,
            _ => return None,
        };
        (depth <= MAX_DEPTH && (depth == 0 || scalar != Scalar::Void)).then_some(Self { scalar, depth })
    }

    /// What to say after a type that is not supported.
    pub fn usage() -> String {
        format!("a type is {SUPPORTED}, or arrays of one of those")
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = format!("{:?}", self.scalar);
        let name = if self.has_nodes() { name } else { name.to_lowercase() };
        write!(f, "{name}{}", "[]".repeat(self.depth))
    }
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let name = text.trim_end_matches("[]");
        let depth = (text.len() - name.len()) / 2;
        let scalar = match name.trim().to_lowercase().as_str() {
            _ if depth > MAX_DEPTH => return Err(format!("arrays may be at most {MAX_DEPTH} deep")),
            "int" => Scalar::Int,
            "long" => Scalar::Long,
            "double" => Scalar::Double,
            "bool" | "boolean" => Scalar::Bool,
            "char" => Scalar::Char,
            "string" => Scalar::String,
            "listnode" => Scalar::ListNode,
            "treenode" => Scalar::TreeNode,
            "void" if depth == 0 => Scalar::Void,
            _ => {
                return Err(format!(
                    "unknown type `{text}`; write {SUPPORTED}, with a [] after it for each array"
                ));
            }
        };
        Ok(Self { scalar, depth })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_is_read_from_any_language_or_not_at_all() {
        for (expected, spellings) in [
            (
                "int[][]",
                "const std::vector<vector<int>>&;List[List[int]];List<int[]>;&mut [Vec<i32>];int [] []",
            ),
            ("ListNode[]", "vector<ListNode*>&;List[Optional[ListNode]];Vec<Option<Box<ListNode>>>"),
            ("TreeNode", "'TreeNode';TreeNode | None;Option<Rc<RefCell<TreeNode>>>;struct TreeNode *"),
            ("void", "None;();public void"),
            ("any[]", "list"),
            ("", "Node*;int*;Dict[str, int];vector<pair<int, int>>;Set<Integer>;[i32; 3];(i32, i32);auto"),
        ] {
            for written in spellings.replace("; ", ", ").split(';') {
                let found = Type::in_code(written).map(|it| it.to_string());
                assert_eq!(found.unwrap_or_default(), expected, "{written}");
            }
        }
    }
}
