//! Marks, from the file to the grades.
