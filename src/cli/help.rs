//! The list of commands in `--help`, by job.

use std::fmt::Write;

use clap::Command;

const GROUPS: [(&str, &[&str]); 6] = [
    ("Format and check", &["fmt", "sort", "validate", "schemas"]),
    ("Work on overlays", &["build", "diff", "kustomize"]),
    ("Read and change values", &["query", "edit", "reconcile", "merge"]),
    (
        "Work on kpt packages",
        &["render", "set", "setters", "pkg", "eval", "source", "sink", "function", "fn"],
    ),
    ("Set up", &["init", "config", "server", "completions"]),
    ("Look things up", &["inspect", "man"]),
];

/// clap has only one heading for commands, so the list goes into the template.
pub fn grouped(root: Command) -> Command {
    let (heading, literal) = (*root.get_styles().get_header(), *root.get_styles().get_literal());
    let mut list = format!("{heading}Commands:{heading:#}\n");
    for (job, names) in GROUPS {
        _ = writeln!(list, " {heading}{job}{heading:#}");
        for command in names.iter().filter_map(|name| root.find_subcommand(name)) {
            let about = command.get_about().unwrap_or_default();
            _ = writeln!(list, "  {literal}{:12}{literal:#} {about}", command.get_name());
        }
    }
    let options = format!("{heading}Options:{heading:#}\n{{options}}");
    root.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}\n{options}{{after-help}}"
    ))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_listed_once_on_a_line_that_fits() {
        let mut root = grouped(crate::cli::Cli::command());
        let help = root.render_help().to_string();
        for command in
            root.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "help")
        {
            assert_eq!(
                help.matches(&format!("\n  {:12} ", command.get_name())).count(),
                1,
                "{help}"
            );
        }
        assert!(help.lines().all(|line| line.len() <= 100), "{help}");
    }
}
