//! The name and the types of a method that a solution may define.

use serde::{Deserialize, Serialize};

/// The method that a solution may define instead of being a program.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signature {
    pub class: String,
    pub method: String,
    pub parameters: Vec<Type>,
    pub returns: Type,
}

/// Written `int`, `long`, `double`, `bool` or `string`, with `[]` after it for an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Type {
    pub scalar: Scalar,
    pub array: bool,
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", format!("{:?}", self.scalar).to_lowercase(), if self.array { "[]" } else { "" })
    }
}

impl TryFrom<String> for Type {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let element = text.strip_suffix("[]");
        let scalar = match element.unwrap_or(&text).trim().to_lowercase().as_str() {
            "int" => Scalar::Int,
            "long" => Scalar::Long,
            "double" => Scalar::Double,
            "bool" | "boolean" => Scalar::Bool,
            "string" => Scalar::String,
            _ => {
                let usage = "write int, long, double, bool or string, with [] after it for an array";
                return Err(format!("unknown type `{text}`; {usage}"));
            }
        };
        Ok(Self { scalar, array: element.is_some() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Scalar {
    Int,
    Long,
    Double,
    Bool,
    String,
}
