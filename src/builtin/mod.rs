//! The bundled problems, and their programs, inside the binary.
