//! Why each option has the value that it has.

use foldhash::HashMap;

use super::{ConfiguredFile, Resolver};
use crate::format::{SETTINGS, Style};
use crate::text::Result;

/// Every option's name, its value for `file`, and where that is from: `default`, `flag`,
/// `style prettier` or a config's path.
pub fn explain(resolver: &Resolver, file: &ConfiguredFile) -> Result<Vec<[String; 3]>> {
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
    let explained = SETTINGS.iter().map(|setting| {
        let source = sources.remove(setting.name).unwrap_or_else(|| "default".to_owned());
        [setting.name.to_owned(), setting.get(&options), source]
    });
    Ok(explained.collect())
}
