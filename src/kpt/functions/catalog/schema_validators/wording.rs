//! What each tool says of a mismatch, since scripts search for those words.

use crate::validate::Mismatch;

pub(super) fn kubeval(mismatch: Mismatch) -> Vec<String> {
    match mismatch {
        Mismatch::Type { allowed, found } => {
            let expected = match allowed[..] {
                [only] => only.to_owned(),
                _ => format!("[{}]", allowed.join(",")),
            };
            vec![format!("Invalid type. Expected: {expected}, given: {found}")]
        }
        Mismatch::Missing(names) => names.iter().map(|it| format!("{it} is required")).collect(),
        Mismatch::Unknown(name) => vec![format!("Additional property {name} is not allowed")],
    }
}

pub(super) fn kubeconform(mismatch: Mismatch) -> String {
    match mismatch {
        Mismatch::Type { mut allowed, found } => {
            allowed.sort_by_key(|name| *name != "null");
            let found = if found == "integer" { "number" } else { found };
            format!("got {found}, want {}", allowed.join(" or "))
        }
        Mismatch::Missing(names) => {
            let noun = if names.len() == 1 { "property" } else { "properties" };
            format!("missing {noun} '{}'", names.join("', '"))
        }
        Mismatch::Unknown(name) => format!("additional properties '{name}' not allowed"),
    }
}
