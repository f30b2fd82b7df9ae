//! `merge` as a command, and under real git.
