//! Workspaces and settings: `judge.toml`, and the keys that it shares with `problem.toml` and the flags.
