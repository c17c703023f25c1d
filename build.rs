//! Refuses systems other than Linux, and rebuilds when a bundled problem or an example changes.

fn main() {
    println!("cargo::rerun-if-changed=problems");
    println!("cargo::rerun-if-changed=docs/examples");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os != "linux") {
        println!("cargo::error=judge runs on Linux only. On Windows, build and run it inside WSL.");
    }
}
