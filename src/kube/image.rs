//! References to container images.

use crate::text::{Report, Result};

/// `name[:tag][@digest]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image {
    pub name: String,
    pub tag: String,
    pub digest: String,
}

impl Image {
    /// Cuts any text into the three parts.
    pub fn split(reference: &str) -> Image {
        let (rest, digest) = reference.split_once('@').unwrap_or((reference, ""));
        let (name, tag) =
            rest.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).unwrap_or((rest, ""));
        Image { name: name.to_owned(), tag: tag.to_owned(), digest: digest.to_owned() }
    }

    /// Accepts only a valid reference, which no engine can take for a flag.
    pub fn parse(reference: &str) -> Result<Image> {
        let image = Image::split(reference);
        if !image.is_valid() || image.to_string() != reference {
            return Err(Report::error(format!("`{reference}` is not an image reference"))
                .help("the form is name[:tag][@digest]"));
        }
        Ok(image)
    }

    fn is_valid(&self) -> bool {
        let (host, path) = self.name.split_once('/').unwrap_or(("host", &self.name));
        let is_path_part = |part: &str| is_word(part, "._-") && part == part.to_ascii_lowercase();
        is_word(host, "._-:")
            && path.split('/').all(is_path_part)
            && (self.tag.is_empty() || Image::is_valid_tag(&self.tag))
            && (self.digest.is_empty() || is_valid_digest(&self.digest))
    }

    pub fn is_valid_tag(tag: &str) -> bool {
        tag.len() <= 128
            && !tag.starts_with(['.', '-'])
            && tag.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it))
    }

    /// With `tag` in place of its own, unless that is empty.
    pub fn retagged(self, tag: &str) -> Image {
        if tag.is_empty() { self } else { Image { tag: tag.to_owned(), ..self } }
    }

    /// The last part of its name.
    pub fn short_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

impl std::fmt::Display for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)?;
        if !self.tag.is_empty() {
            write!(f, ":{}", self.tag)?;
        }
        if !self.digest.is_empty() {
            write!(f, "@{}", self.digest)?;
        }
        Ok(())
    }
}

/// Letters and digits, and after the first of them the characters of `extra` too.
fn is_word(text: &str, extra: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || extra.contains(it))
}

fn is_valid_digest(digest: &str) -> bool {
    digest.split_once(':').is_some_and(|(kind, sum)| is_word(kind, "+._-") && is_word(sum, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_cannot_be_a_flag() {
        for bad in ["--privileged", "-v/x", "a b", "a:", "a:-x", "a@b", "", "r/A"] {
            assert!(Image::parse(bad).is_err(), "{bad}");
        }
        let image = Image::parse("localhost:5000/a/b:v1@sha256:0f").unwrap();
        assert_eq!(
            (&*image.name, &*image.tag, &*image.digest),
            ("localhost:5000/a/b", "v1", "sha256:0f")
        );
    }
}
