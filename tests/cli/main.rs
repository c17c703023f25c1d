//! Tests of the binary, with real compilers and real processes. One test program, since each takes long to link.

mod support;

mod builds;
mod files;
mod grade;
mod limits;
mod reports;
mod run;
mod sandbox;
mod shards;
mod stored;
