//! Why each option has the value that it has.

use foldhash::HashMap;

use super::{ConfiguredFile, Resolver};
use crate::format::{SETTINGS, Style};
use crate::text::Result;

pub struct Explained {
    pub option: &'static str,
    pub value: String,
    /// Such as `default`, `flag`, `style prettier` or a config's path.
    pub source: String,
}

/// Every option, as it applies to `file`.
pub fn explain(resolver: &Resolver, file: &ConfiguredFile) -> Result<Vec<Explained>> {
    let mut sources: HashMap<String, String> = HashMap::default();
    for layer in resolver.layers(file) {
        // A layer's own options beat those of its style, wherever that stands.
        if let Some((_, name)) = layer.settings.iter().rfind(|(option, _)| option == "style")
            && let Some(style) = Style::parse(name)
        {
            for (option, _) in style.settings() {
                sources.insert(option.to_owned(), format!("style {name}"));
            }
        }
        for (option, _) in layer.settings {
            sources.insert(option, layer.source.clone());
        }
    }
    let options = resolver.options(file)?;
    let explained = SETTINGS.iter().map(|setting| Explained {
        option: setting.name,
        value: setting.get(&options),
        source: sources.remove(setting.name).unwrap_or_else(|| "default".to_owned()),
    });
    Ok(explained.collect())
}
