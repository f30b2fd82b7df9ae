//! Keywords that we check in the jsonschema crate's place.

use jsonschema::{Keyword, ValidationError};
use serde_json::Value as Json;

pub type Built<'a> = Result<Box<dyn for<'i> Keyword<'i>>, ValidationError<'a>>;

/// A keyword that refuses with `message` each value that `allows` does not.
pub fn refusing<'a>(
    message: String,
    allows: impl Fn(&Json) -> bool + Send + Sync + 'static,
) -> Built<'a> {
    Ok(Box::new(Own { message, allows }))
}

struct Own<F> {
    message: String,
    allows: F,
}

impl<'i, F: Fn(&Json) -> bool + Send + Sync> Keyword<'i> for Own<F> {
    fn is_valid(&self, value: &'i Json) -> bool {
        (self.allows)(value)
    }

    fn validate(&self, value: &'i Json) -> Result<(), ValidationError<'i>> {
        if self.is_valid(value) {
            Ok(())
        } else {
            Err(ValidationError::custom(self.message.clone()))
        }
    }
}
