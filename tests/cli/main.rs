//! Tests of the binary, with real compilers and real processes. One test program, since each takes long to link.

mod support;

mod as_given;
mod at_home;
mod authoring;
mod batch;
mod blame;
mod builds;
mod contest;
mod copies;
mod coursework;
mod decoys;
mod effects;
mod exec;
mod export;
mod files;
mod fix;
mod frameworks;
mod functions;
mod grade;
mod hand_ins;
mod hints;
mod kinds;
mod languages;
mod leetcode;
mod limits;
mod listen;
mod manual;
mod marks;
mod mutants;
mod notebooks;
mod own_build;
mod packages;
mod page;
mod plan;
mod projects;
mod prompts;
mod releases;
mod reports;
mod review;
mod rules;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
mod secrets;
mod shards;
#[cfg(target_os = "linux")]
mod shortcuts;
mod slow;
mod stored;
mod stress;
mod systems;
mod unit;
mod verify;
mod watch;
