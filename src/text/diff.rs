//! Line diffs.

use super::{Hunk, Span, changed_ranges};

const CONTEXT_LINES: usize = 3;

/// A diff that `git apply` accepts. A side that is `None` is a file that does not exist.
pub fn unified_diff(path: &[u8], before: Option<&[u8]>, after: Option<&[u8]>) -> Vec<u8> {
    let mut out = Vec::new();
    for (marker, side, content) in [("--- ", "a/", before), ("+++ ", "b/", after)] {
        out.extend(marker.as_bytes());
        match content {
            Some(_) => out.extend(quote_path(side, path)),
            None => out.extend(b"/dev/null"),
        }
        out.push(b'\n');
    }
    let [before, after] = [before, after].map(|side| byte_lines(side.unwrap_or_default()));
    let changes = changed_ranges(&before, &after);
    for run in
        changes.chunk_by(|one, next| next.removed.start - one.removed.end <= 2 * CONTEXT_LINES)
    {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let leading = first.removed.start.min(CONTEXT_LINES);
        let trailing = (before.len() - last.removed.end).min(CONTEXT_LINES);
        let old = first.removed.start - leading..last.removed.end + trailing;
        let new = first.added.start - leading..last.added.end + trailing;
        out.extend(format!("@@ -{} +{} @@\n", hunk_range(&old), hunk_range(&new)).as_bytes());
        let mut next = old.start;
        for Hunk { removed, added } in run {
            push_lines(&mut out, b' ', &before[next..removed.start]);
            push_lines(&mut out, b'-', &before[removed.clone()]);
            push_lines(&mut out, b'+', &after[added.clone()]);
            next = removed.end;
        }
        push_lines(&mut out, b' ', &before[next..old.end]);
    }
    out
}

/// The lines with which git opens a file's diff. Each side says whether the file is executable.
pub fn git_diff_header(path: &[u8], before: Option<bool>, after: Option<bool>) -> Vec<u8> {
    let mode = |is_executable| if is_executable { "100755" } else { "100644" };
    let modes = match (before.map(mode), after.map(mode)) {
        (None, Some(new)) => format!("new file mode {new}\n"),
        (Some(old), None) => format!("deleted file mode {old}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
        _ => String::new(),
    };
    let [old, new] = ["a/", "b/"].map(|side| quote_path(side, path));
    let [old, new] = [&old, &new].map(|name| name.strip_suffix(b"\t").unwrap_or(name));
    [b"diff --git ", old, b" ", new, b"\n", modes.as_bytes()].concat()
}

/// The number, from 1, of the first line on which two texts differ.
pub fn first_changed_line(before: &[u8], after: &[u8]) -> usize {
    const BLOCK: usize = 64;
    let blocks = before.chunks_exact(BLOCK).zip(after.chunks_exact(BLOCK));
    let skipped = BLOCK * blocks.take_while(|(old, new)| old == new).count();
    let rest = before[skipped..].iter().zip(&after[skipped..]).take_while(|(old, new)| old == new);
    memchr::memchr_iter(b'\n', &before[..skipped + rest.count()]).count() + 1
}

/// Each with its newline.
pub fn byte_lines(content: &[u8]) -> Vec<&[u8]> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for newline in memchr::memchr_iter(b'\n', content) {
        lines.push(&content[start..=newline]);
        start = newline + 1;
    }
    if start < content.len() {
        lines.push(&content[start..]);
    }
    lines
}

fn hunk_range(lines: &Span) -> String {
    format!("{},{}", lines.start + usize::from(!lines.is_empty()), lines.len())
}

fn push_lines(out: &mut Vec<u8>, sign: u8, lines: &[&[u8]]) {
    for line in lines {
        out.push(sign);
        out.extend_from_slice(line);
        if !line.ends_with(b"\n") {
            out.extend(b"\n\\ No newline at end of file\n");
        }
    }
}

/// Spells a path as git does: in C quotes if it has unusual bytes, and closed by a tab if it has
/// a space.
fn quote_path(side: &str, path: &[u8]) -> Vec<u8> {
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\"\\".contains(byte);
    if path.iter().all(is_plain) {
        let close: &[u8] = if path.contains(&b' ') { b"\t" } else { b"" };
        return [side.as_bytes(), path, close].concat();
    }
    let spell = |byte: &u8| {
        if is_plain(byte) { char::from(*byte).to_string() } else { format!("\\{byte:03o}") }
    };
    format!("\"{side}{}\"", path.iter().map(spell).collect::<String>()).into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(path: &str, before: Option<&str>, after: Option<&str>, expected: &str) {
        let diff =
            unified_diff(path.as_bytes(), before.map(str::as_bytes), after.map(str::as_bytes));
        assert_eq!(String::from_utf8(diff).unwrap(), expected);
    }

    #[test]
    fn hunks_carry_three_lines_of_context() {
        check(
            "f",
            Some("1\n2\n3\n4\n5\n6"),
            Some("1\n2\n3\n4\n5\n6\n"),
            "--- a/f\n+++ b/f\n@@ -3,4 +3,4 @@\n 3\n 4\n 5\n-6\n\\ No newline at end of file\n+6\n",
        );
    }

    #[test]
    fn new_and_deleted_files_with_odd_names() {
        check("a b", None, Some("x\n"), "--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1,1 @@\n+x\n");
        check("\n", Some("x\n"), None, "--- \"a/\\012\"\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-x\n");
    }
}
