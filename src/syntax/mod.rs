//! The only reader of code: it turns a source into an [`Outline`].
//!
//! A language with a [`Grammar`] is parsed by tree-sitter, in the confined child that [`Reader`] keeps. Any other is
//! split into tokens by the marks of its comments and strings. Both are described by a [`Dialect`].

mod dialect;
mod grammar;
mod lexer;
mod outline;
mod reader;
mod structure;
#[cfg(test)]
mod tests;
mod variables;

pub use dialect::{Dialect, Grammar, Marks};
pub use lexer::blanked;
pub use outline::{Definition, DefinitionKind, Import, Outline, Span, Token, TokenKind, edited};
pub use reader::{PARSER_COMMAND, Reader, Unread, serve};
pub use structure::{StatementKind, Structure, Tokens, is_among};
pub use variables::Variable;
