//! A marker's pattern: literal text with `${name}` placeholders.

/// Names with the text that each stands for.
pub(super) type Captures<'p, 'v> = Vec<(&'p str, &'v str)>;

#[derive(Clone, Debug)]
pub(super) struct Pattern<'p> {
    pub source: &'p str,
    /// One more than there are names: the text before, between and after them.
    literals: Vec<&'p str>,
    pub names: Vec<&'p str>,
}

impl<'p> Pattern<'p> {
    pub fn new(source: &'p str) -> Pattern<'p> {
        let mut literals = Vec::new();
        let mut names = Vec::new();
        let mut rest = source;
        while let Some((literal, after)) = rest.split_once("${")
            && let Some((name, after)) = after.split_once('}')
        {
            literals.push(literal);
            names.push(name);
            rest = after;
        }
        literals.push(rest);
        Pattern { source, literals, names }
    }

    /// The name, if the pattern is one placeholder and nothing else.
    pub fn sole_name(&self) -> Option<&'p str> {
        if self.literals == ["", ""] { Some(self.names[0]) } else { None }
    }

    /// The pattern with every name replaced, in one pass, so that no value is read as a pattern.
    pub fn fill<'v>(&self, value_of: impl Fn(&str) -> Option<&'v str>) -> Option<String> {
        let mut filled = self.literals[0].to_owned();
        for (name, literal) in self.names.iter().zip(&self.literals[1..]) {
            filled.extend([value_of(name)?, literal]);
        }
        Some(filled)
    }

    /// Matches the whole of `text`. The names that `fixed` knows must have those values, and the
    /// others take at least one character each.
    pub fn fit<'v, 'f>(
        &self,
        text: &'v str,
        fixed: impl Fn(&str) -> Option<&'f str>,
    ) -> Option<Captures<'p, 'v>> {
        // A fixed name joins the literals on its two sides into one.
        let mut literals = vec![self.literals[0].to_owned()];
        let mut names = Vec::new();
        for (name, literal) in self.names.iter().zip(&self.literals[1..]) {
            match (fixed(name), literals.last_mut()) {
                (Some(value), Some(last)) => last.extend([value, literal]),
                _ => {
                    names.push(*name);
                    literals.push(literal.to_string());
                }
            }
        }
        let inner = text.strip_prefix(&literals[0])?;
        let [_, between @ .., last] = &literals[..] else {
            return if inner.is_empty() { Some(Vec::new()) } else { None };
        };
        let pieces = split_greedily(inner.strip_suffix(last)?, between, 1)?;
        Some(names.into_iter().zip(pieces).collect())
    }

    /// Upstream's match: anywhere in one line of `text`, earlier names taking the most.
    pub fn search<'v>(&self, text: &'v str) -> Option<Captures<'p, 'v>> {
        let [first, between @ .., last] = &self.literals[..] else { return None };
        let captures = text.split('\n').find_map(|line| {
            let inner = &line[line.find(first)? + first.len()..];
            split_greedily(&inner[..inner.rfind(last)?], between, 0)
        })?;
        if captures.contains(&"") {
            return None;
        }
        Some(self.names.iter().copied().zip(captures).collect())
    }
}

/// Cuts `text` at `separators`, each as far right as it can be, with pieces of `least` bytes or
/// more. Working from the right finds that with no backtracking.
fn split_greedily<'v>(
    mut text: &'v str,
    separators: &[impl AsRef<str>],
    least: usize,
) -> Option<Vec<&'v str>> {
    let mut pieces = Vec::with_capacity(separators.len() + 1);
    for separator in separators.iter().rev().map(AsRef::as_ref) {
        let latest_end = text.floor_char_boundary(text.len().checked_sub(least)?);
        let at = text[..latest_end].rfind(separator)?;
        pieces.push(&text[at + separator.len()..]);
        text = &text[..at];
    }
    pieces.push(text);
    pieces.reverse();
    if text.len() >= least { Some(pieces) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_is_greedy_and_unanchored() {
        assert_eq!(Pattern::new("${a}-${b}").search("x-y-z"), Some(vec![("a", "x-y"), ("b", "z")]));
        assert_eq!(Pattern::new("p/${a}.q").search("zp/x.q.qz"), Some(vec![("a", "x.q")]));
        assert_eq!(Pattern::new("${a}-${b}").search("x-y-"), None);
    }

    #[test]
    fn a_fit_holds_known_names_at_their_values() {
        let pattern = Pattern::new("${project}-${cluster}-hub");
        let cluster = |name: &str| (name == "cluster").then_some("a-b");
        assert_eq!(pattern.fit("p-a-b-hub", cluster), Some(vec![("project", "p")]));
        assert_eq!(pattern.fit("p-c-hub", cluster), None);
    }
}
