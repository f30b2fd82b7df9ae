//! The manual page, made from the flags.

use std::io;

use clap::Command;
use clap_mangen::Man;

const FILES: &str = "\
.SH FILES
.TP\n.B .yamlkeep.yaml\nThe options of fmt and validate, and what runs in place of images. The nearest one applies.
.TP\n.B .yamlkeepignore\nFiles for fmt and sort to leave alone, as gitignore patterns.
.TP\n.B .editorconfig\nRead for indent_size, end_of_line and max_line_length.
.TP\n.B .krmignore\nFiles that are no part of a package, as gitignore patterns.
";

/// One page, with a section for each command.
pub fn page(root: Command) -> io::Result<Vec<u8>> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let (manual, mut head) = (Man::new(root.clone()), Vec::new());
    manual.render_title(&mut head)?;
    manual.render_name_section(&mut head)?;
    let mut page = String::from_utf8_lossy(&head).into_owned() + &body(&root)?;
    for command in root.get_subcommands().filter(|it| !it.is_hide_set() && it.get_name() != "fn") {
        if !command.has_subcommands() {
            page += &section(command)?;
        }
        for subcommand in command.get_subcommands() {
            page += &section(subcommand)?;
        }
    }
    Ok((page + FILES).into_bytes())
}

fn section(command: &Command) -> io::Result<String> {
    let title = command.get_bin_name().unwrap_or_default().to_uppercase();
    let about = command.get_about().map(ToString::to_string).unwrap_or_default();
    Ok(format!(".SH \"{title}\"\n{}{}", literal(&about), body(command)?.replace(".SH ", ".SS ")))
}

fn body(command: &Command) -> io::Result<String> {
    let usage = command
        .clone()
        .render_usage()
        .to_string()
        .replace("Usage: ", "")
        .replace("\n       ", "\n");
    let mut options = Vec::new();
    Man::new(command.clone()).render_options_section(&mut options)?;
    let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    Ok(format!(
        ".SH SYNOPSIS\n{}{}.PP\n{}",
        literal(&usage),
        String::from_utf8_lossy(&options),
        literal(&examples)
    ))
}

/// Lines that roff is to print as they are.
fn literal(text: &str) -> String {
    let escape = |line: &str| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-"));
    format!(".nf\n{}.fi\n", text.lines().map(escape).collect::<String>())
}
