//! The built-in languages: `languages.toml`, and over it what differs on this system.

use std::collections::BTreeMap;

use super::Definition;
use crate::support::diagnostic::{Diagnostic, Result};

const OF_MACOS: &str = include_str!("macos.toml");
const OF_WINDOWS: &str = include_str!("windows.toml");

pub const OF_THIS_SYSTEM: &str = if cfg!(windows) {
    OF_WINDOWS
} else if cfg!(target_os = "macos") {
    OF_MACOS
} else {
    ""
};

pub fn definitions(differences: &str) -> Result<BTreeMap<String, Definition>> {
    let read = |text| {
        toml::from_str::<BTreeMap<String, Definition>>(text)
            .map_err(|error| Diagnostic::new(error.to_string()))
    };
    let mut definitions = read(include_str!("languages.toml"))?;
    for (name, mut difference) in read(differences)? {
        let base = definitions.remove(&name).unwrap_or_default();
        if let Some(replacements) = &mut difference.replacements {
            replacements.extend(base.replacements.iter().flatten().cloned());
        }
        definitions.insert(name, difference.over(base));
    }
    Ok(definitions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;

    #[test]
    fn every_language_is_sound_on_every_system_and_says_how_to_get_it_there() {
        for (name, definition) in
            [OF_MACOS, OF_WINDOWS].into_iter().flat_map(|text| definitions(text).unwrap())
        {
            assert_eq!(definition.fault(), None);
            let language = Language::new(&name, definition, false).unwrap();
            assert!(!language.install.unwrap().contains("apt"), "{name}");
        }
    }
}
