//! `pkg`, against repositories in the sandbox.
