//! Remembers which sheets and feedback we wrote, so that a regrading destroys nothing that the teacher made or edited.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::grading::gradebook::STATE;
use crate::support::atomic;
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::file::rename;

/// Paths under the class's folder, each with a digest of a content that we gave it.
type Ledger = BTreeSet<(String, String)>;

const RECORD: &str = "written.json";

pub fn exists(out: &Path) -> bool {
    out.join(STATE).join(RECORD).exists()
}

/// Records these files as what we wrote.
pub fn start(out: &Path, files: &[(String, Vec<u8>)]) -> Result<()> {
    let ledger: Ledger = files.iter().map(|(name, content)| entry(name, content)).collect();
    atomic::put(&out.join(STATE).join(RECORD), serde_json::to_vec(&ledger).unwrap_or_default())
}

/// Puts these files in place of our earlier ones, of which those named in `staying` are left alone. Gives a warning for
/// each file that had to be moved out of the way.
pub fn replace(out: &Path, files: &[(String, Vec<u8>)], staying: &[&str]) -> Result<Vec<Diagnostic>> {
    let state = out.join(STATE);
    fs::create_dir_all(&state).context("make the folder", &state)?;
    let record = state.join(RECORD);
    let save = |ledger: &Ledger| atomic::write_file(&record, |file| Ok(serde_json::to_writer(file, ledger)?));
    let saved = fs::read(&record).ok().and_then(|json| serde_json::from_slice(&json).ok());
    // A folder that was copied without its hidden files has no ledger. Then any file that differs may hold an edit.
    let cause = if saved.is_some() { "was edited" } else { "may have been edited" };
    let old: Ledger = saved.unwrap_or_default();
    let mut new: Ledger = files.iter().map(|(name, content)| entry(name, content)).collect();
    new.extend(old.iter().filter(|(name, _)| staying.contains(&&**name)).cloned());
    // Wherever the writing is cut short, each file is one of these.
    let either: Ledger = old.union(&new).cloned().collect();
    save(&either)?;
    let is_ours =
        |name: &str| fs::read(out.join(name)).is_ok_and(|content| either.contains(&entry(name, &content)));

    let mut warnings = Vec::new();
    for (name, content) in files {
        let path = out.join(name);
        if fs::read(&path).is_ok_and(|present| present == *content) {
            continue;
        } else if path.exists() && !is_ours(name) {
            let kept = free_name(&path);
            rename(&path, &kept).context("keep your file", &path)?;
            warnings.push(Diagnostic::new(format!("{name} {cause}, so your version is kept here")).at(kept));
        }
        let draft = state.join("draft");
        atomic::put(&draft, content)?;
        let folder = path.parent().unwrap_or(out);
        fs::create_dir_all(folder).and_then(|()| rename(&draft, &path)).context("write the file", &path)?;
    }
    // An earlier sheet or feedback file would hold grades that no longer stand.
    let names: BTreeSet<&String> = new.iter().map(|(name, _)| name).collect();
    for (name, _) in old.iter().filter(|(name, _)| !names.contains(name) && is_ours(name)) {
        let path = out.join(name);
        atomic::remove_file(&path)?;
        // This fails unless the student's folder is empty.
        let _ = path.parent().map(fs::remove_dir);
    }
    save(&new)?;
    Ok(warnings)
}

fn entry(name: &str, content: &[u8]) -> (String, String) {
    (name.to_owned(), blake3::hash(content).to_hex().to_string())
}

/// `a.edited.txt` for `a.txt`, with a number if that is taken.
fn free_name(path: &Path) -> PathBuf {
    let extension = path.extension().unwrap_or_default().display();
    let mut kept = path.with_extension(format!("edited.{extension}"));
    let mut number = 1;
    while kept.exists() {
        number += 1;
        kept = path.with_extension(format!("edited-{number}.{extension}"));
    }
    kept
}
