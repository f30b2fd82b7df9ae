//! Plain words that a script sees as strings, and Kubernetes does not: `yes`, `off`, the key `0755`.
//!
//! One that the script leaves alone, moves or copies must come back with no quotes, and the same
//! word that the script spells itself must get them. So each is followed by its identity as an
//! object.

use foldhash::HashSet;
use starlark::environment::Module;
use starlark::values::list::{AllocList, ListRef};
use starlark::values::{Value as Object, ValueIdentity};

use crate::yaml::{Scalar, Style, is_ambiguous};

/// The collector moves objects, so they are found again by names that no script can spell.
const KEYS: &str = "plain keys";
const VALUES: &str = "plain values";

/// Keys and values are kept apart: the key `80` is a string to everyone once it is used as a value.
#[derive(Default)]
pub(super) struct PlainWords<Set> {
    pub keys: Set,
    pub values: Set,
}

pub(super) type Identities<'v> = PlainWords<HashSet<ValueIdentity<'v>>>;

pub(super) fn remember<'v>(module: &Module<'v>, words: PlainWords<Vec<Object<'v>>>) {
    module.set(KEYS, module.heap().alloc(AllocList(words.keys)));
    module.set(VALUES, module.heap().alloc(AllocList(words.values)));
}

pub(super) fn recall<'v>(module: &Module<'v>) -> Identities<'v> {
    let identities = |name: &str| {
        let words = module.get(name).and_then(ListRef::from_value).map(ListRef::content);
        words.unwrap_or_default().iter().map(|word| word.identity()).collect()
    };
    PlainWords { keys: identities(KEYS), values: identities(VALUES) }
}

pub(super) fn is_plain_word(scalar: &Scalar) -> bool {
    scalar.style == Style::Plain && scalar.text.len() > 1 && is_ambiguous(&scalar.text)
}
