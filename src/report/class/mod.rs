//! The reports of a class. Each is a function of the gradebook.
