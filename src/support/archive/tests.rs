//! Archives made at run time, sound and unsound.

use std::io::{Cursor, Write};
use std::path::PathBuf;

use ::tar::{Builder, EntryType, Header};
use ::zip::write::SimpleFileOptions;
use bstr::ByteSlice;
use tempfile::TempDir;

use super::*;

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = ::zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The text is a file's content or a link's destination. Names go in unchecked.
pub fn tarred(entries: &[(&str, EntryType, &str)]) -> Vec<u8> {
    let mut tar = Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for &(name, kind, text) in entries {
        let is_link = kind.is_symlink() || kind.is_hard_link();
        let (content, destination) = if is_link { ("", text) } else { (text, "") };
        let mut header = Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_link_name_literal(destination).unwrap();
        header.set_entry_type(kind);
        header.set_mode(if name.ends_with(".sh") { 0o4755 } else { 0 });
        header.set_size(content.len() as u64);
        header.set_cksum();
        tar.append(&header, content.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

struct Unpacked {
    around: TempDir,
    result: Result<Vec<Skipped>, UnpackError>,
}

impl Unpacked {
    fn new(name: &str, bytes: &[u8]) -> Self {
        let around = TempDir::new().unwrap();
        let archive = around.path().join(name);
        fs::write(&archive, bytes).unwrap();
        let result = unpack_within(&archive, &around.path().join("in"), &mut Budget::new(Size::mib(4), 50));
        Self { around, result: result.map(|changes| changes.skipped) }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.around.path().join("in").join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn skipped(&self) -> Vec<&str> {
        self.result.as_ref().unwrap().iter().map(|entry| entry.name.as_str()).collect()
    }

    fn refusal(&self) -> &str {
        match &self.result {
            Err(UnpackError::Archive(diagnostic)) => &diagnostic.message,
            other => panic!("not refused: {other:?}"),
        }
    }
}

#[test]
fn entries_stay_in_their_folder() {
    let long = "n".repeat(300);
    let deep = "d/".repeat(MAX_DEPTH + 1) + "x";
    let names = ["../out", r"..\out", "/root.txt", r"C:\dos\a.c", "root.txt/under", &long, &deep];
    let zip = Unpacked::new("a.zip", &zipped(&names.map(|name| (name, &b"x"[..]))));
    assert_eq!(zip.skipped(), ["../out", "../out", "root.txt/under", &long, &deep]);
    assert_eq!([zip.text("root.txt"), zip.text("dos/a.c")], ["x", "x"]);
    assert!(!zip.around.path().join("out").exists());
}

#[test]
fn only_links_that_stay_inside_are_kept() {
    use EntryType::*;
    let tar = Unpacked::new(
        "a.tgz",
        &tarred(&[
            ("secret/1.in", Symlink, "../sample/1.in"),
            ("sample/1.in", Regular, "7"),
            ("hard", Link, "sample/1.in"),
            ("hard-out", Link, "../a.tgz"),
            ("here", Symlink, "."),
            ("chained", Symlink, "here/../a.tgz"),
            ("up", Symlink, ".."),
            ("up/planted", Regular, "x"),
            ("loop", Symlink, "loop"),
            ("pipe", Fifo, ""),
        ]),
    );
    assert_eq!([tar.text("secret/1.in"), tar.text("hard")], ["7", "7"]);
    let of_links: &[&str] =
        if cfg!(unix) { &["up", "chained", "loop"] } else { &["here", "chained", "up", "loop"] };
    assert_eq!(tar.skipped(), [&["hard-out", "pipe"], of_links].concat());
    assert!(!tar.around.path().join("planted").exists());
}

#[test]
fn executable_bits_stay_and_the_last_of_a_name_wins() {
    let files = [("run.sh", "old"), ("run.sh", "new"), ("data", "")];
    let tar = Unpacked::new("a.tar.gz", &tarred(&files.map(|(name, text)| (name, EntryType::Regular, text))));
    let mode = |name| crate::support::file::mode(&tar.path(name).metadata().unwrap()) & 0o7700;
    assert_eq!((mode("run.sh"), mode("data")), if cfg!(unix) { (0o700, 0o600) } else { (0, 0) });
    assert_eq!((tar.text("run.sh"), tar.skipped()), ("new".into(), vec!["run.sh"]));

    let zip =
        Unpacked::new("a.zip", &zipped(&[("one.c", b"old"), ("two.c", b"new")]).replace("two.c", "one.c"));
    assert_eq!((zip.text("one.c"), zip.skipped().len()), ("new".into(), 1));
}

#[test]
fn a_name_that_is_not_utf8_is_read_as_the_format_says_and_stays_one_file() {
    let japanese = encoding_rs::SHIFT_JIS.encode("表.py").0;
    let cases =
        [(&b"M\x81ller.py"[..], "Müller.py"), ("Müller.py".as_bytes(), "Müller.py"), (&japanese, "ò_.py")];
    for (raw, name) in cases {
        let stand_in = "Q".repeat(raw.len());
        assert_eq!(
            Unpacked::new("a.zip", &zipped(&[(&stand_in, b"x")]).replace(&stand_in, raw)).text(name),
            "x"
        );
    }
}

#[test]
fn bombs_are_refused_before_they_are_written() {
    let large = "0".repeat(5 << 20);
    for bytes in [zipped(&[("big", large.as_bytes())]), tarred(&[("big", EntryType::Regular, &large)])] {
        let bomb = Unpacked::new("a.zip", &bytes);
        assert!(bomb.refusal().contains("more than 4 MiB") && !bomb.path("big").exists());
    }
    let implied = Unpacked::new("a.zip", &zipped(&[(&("d/".repeat(60) + "x"), b"")]));
    assert!(implied.refusal().contains("more than 50 files"));
    let name = Unpacked::new("a.tgz", &tarred(&[("x", EntryType::GNULongName, &large)]));
    assert!(name.refusal().contains("header is too long"));
    let understated =
        zipped(&[("big", large.as_bytes())]).replace((5u32 << 20).to_le_bytes(), 9u32.to_le_bytes());
    let liar = Unpacked::new("a.zip", &understated);
    assert!(liar.refusal().contains("damaged") && liar.text("big").len() <= 9);
}

#[test]
fn damage_is_the_archives_fault_and_a_bad_folder_is_ours() {
    assert_eq!(Unpacked::new("a.zip", b"Rar!\x1a\x07\x01").refusal(), "rar archives cannot be read");
    assert_eq!(Unpacked::new("a.7Z", b"").refusal(), "7z archives cannot be read");
    let text = "print(1)\n".repeat(40);
    let mut random = fastrand::Rng::with_seed(1);
    for sound in [zipped(&[("a.py", text.as_bytes())]), tarred(&[("a.py", EntryType::Regular, &text)])] {
        assert!(Unpacked::new("a.zip", &sound[..sound.len() / 2]).refusal().contains("damaged"));
        for _ in 0..200 {
            let mut bytes = sound.clone();
            bytes[random.usize(..sound.len())] = random.u8(..);
            let unpacked = Unpacked::new("a.zip", &bytes);
            assert!(!matches!(unpacked.result, Err(UnpackError::Machine(_))), "{:?}", unpacked.result);
            if unpacked.result.is_ok() && unpacked.path("a.py").is_file() {
                assert_eq!(unpacked.text("a.py"), text);
            }
        }
    }
    let zip = Unpacked::new("a.zip", &zipped(&[("a", b"")]));
    let blocked = unpack_within(&zip.around.path().join("a.zip"), &zip.path("a/b"), &mut Budget::default());
    assert!(matches!(blocked, Err(UnpackError::Machine(_))));
}

#[test]
fn names_tell_archives_and_litter() {
    assert_eq!(["é.TAR.GZ", "a.kpp", "a.py", "ézip"].map(stem), [Some("é"), Some("a"), None, None]);
    for name in ["__MACOSX", "._a.py", "thumbs.db", "a.c~", ".a.c.swp", "#a.c#", "a.c:Zone.Identifier"] {
        assert!(is_ignored(name.as_ref()), "{name}");
    }
    assert!(!["a.py", "__main__.py", "#1.c", ".gitignore"].iter().any(|name| is_ignored(name.as_ref())));
}
