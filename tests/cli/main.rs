//! Tests of the binary, with real compilers and real processes. One test program, since each takes long to link.

mod support;

mod authoring;
mod builds;
mod files;
mod grade;
mod hints;
mod limits;
mod listen;
mod mutants;
mod reports;
mod run;
mod sandbox;
mod shards;
mod stored;
mod stress;
mod watch;
