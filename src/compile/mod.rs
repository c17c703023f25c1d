//! Turns a source into a program that can run.
