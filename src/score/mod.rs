//! Turns test results into points.
