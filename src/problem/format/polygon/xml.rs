//! `problem.xml`, and errors that point into it.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use roxmltree::Node;

use crate::problem::folder;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::text::escape_line;

#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub node: Node<'a, 'a>,
    pub file: &'a Path,
}

impl<'a> Element<'a> {
    /// The elements at a path below this one, such as `assets/solutions/solution`.
    pub fn all(self, path: &str) -> Vec<Self> {
        let step = |nodes: Vec<Node<'a, 'a>>, name: &str| {
            nodes.iter().flat_map(Node::children).filter(|child| child.has_tag_name(name)).collect()
        };
        path.split('/').fold(vec![self.node], step).into_iter().map(|node| Self { node, ..self }).collect()
    }

    pub fn first(self, path: &str) -> Option<Self> {
        self.all(path).first().copied()
    }

    pub fn need(self, path: &str) -> Result<Self> {
        self.first(path)
            .ok_or_else(|| self.error(format!("<{}> has no <{path}>", self.node.tag_name().name())))
    }

    /// An empty attribute is as good as none.
    pub fn get(self, attribute: &str) -> Option<&'a str> {
        self.node.attribute(attribute).filter(|value| !value.is_empty())
    }

    pub fn text(self) -> &'a str {
        self.node.text().unwrap_or_default().trim()
    }

    pub fn number<T: FromStr>(self) -> Result<T> {
        self.text()
            .parse()
            .map_err(|_| self.error(format!("`{}` is not a whole number", escape_line(self.text()))))
    }

    /// Reads an attribute, if it is there.
    pub fn parse<T>(self, attribute: &str, parser: fn(&str) -> Result<T>) -> Result<Option<T>> {
        self.get(attribute).map(parser).transpose().map_err(|error| self.locate(error))
    }

    /// A path that this element gives, which must stay within the package.
    pub fn path(self, relative: &str) -> Result<PathBuf> {
        let inner = folder::inner_path(relative)
            .ok_or_else(|| self.error("this path is empty, or leads out of the package"))?;
        Ok(self.file.with_file_name(inner))
    }

    pub fn error(self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::new(message))
    }

    pub fn locate(self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at_offset(self.file, self.node.document().input_text(), self.node.range().start)
    }
}
