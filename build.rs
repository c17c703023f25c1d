//! Rebuilds when a bundled problem or an example changes.

fn main() {
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=docs/examples");
}
