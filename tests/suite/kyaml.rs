//! `--style kyaml`, `--collections`, and other commands on KYAML.
