//! The promises that hold for any input, as assertions. The fuzzers use them too.

use yamlkeep::edit::reconcile::{reconcile, reconcile_stream};
use yamlkeep::edit::{Layout, sort};
use yamlkeep::format::{self, Options, Outcome};
use yamlkeep::kube::KindOrder;
use yamlkeep::text::Report;
use yamlkeep::yaml::{self, Audience, Kind, Reading, Value};

/// Between them, these give every option every kind of value.
pub const STYLES: [&str; 13] = [
    "",
    "indent=4 seq-indent=wide",
    "seq-indent=compact max-blank-lines=0 document-start=always",
    "indent=auto seq-indent=keep comment-gap=2 quotes=single document-start=never",
    "indent=1 max-blank-lines=keep quotes=double",
    "style=prettier",
    "style=prettier indent=3 line-width=20 brace-spacing=false",
    "style=kustomize",
    "flow=wrap line-width=30",
    "flow=line placement=prettier line-width=off",
    "key-order=alpha",
    "key-order=k8s style=prettier",
    "key-order=alpha style=kustomize max-blank-lines=0",
];

pub fn options(style: &str) -> Options {
    let settings = style.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    Options::default()
        .with([("templates", "parse"), ("duplicate-keys", "allow")].into_iter().chain(settings))
        .unwrap()
}

pub fn format(text: &str, style: &str) -> Result<String, Report> {
    Ok(match format::format(text, &options(style))?.outcome {
        Outcome::Changed(formatted) => formatted,
        _ => text.to_owned(),
    })
}

/// The formatter's shortcuts give the bytes, the warnings and the error that the printer gives.
pub fn takes_sound_shortcuts(text: &str, options: &Options) {
    let results = [format::format, format::format_whole].map(|format| format(text, options));
    let [short, whole] = results.map(|result| result.map(|it| (it.outcome, it.warnings)));
    assert!(short == whole, "{options:?}\n{text:?}\n{text}\n=== {short:?}\n=== {whole:?}");
}

/// Valid text formats, which includes our own check of it, and a second run changes nothing.
pub fn formats_stably(text: &str, style: &str) -> String {
    let once =
        format(text, style).unwrap_or_else(|error| panic!("[{style}] {error}\n{text:?}\n{text}"));
    let twice = format(&once, style)
        .unwrap_or_else(|error| panic!("[{style}] second run: {error}\n{once:?}\n{once}"));
    assert!(
        once == twice,
        "[{style}] is not stable for {text:?}\n{text}\n=== once\n{once}\n=== twice\n{twice}"
    );
    for text in [text, &once].into_iter().filter(|it| format::is_tidy(it, &options(style))) {
        takes_sound_shortcuts(text, &options(style));
    }
    once
}

/// Each node lies inside its parent and after its elder siblings, and can be decoded.
pub fn parses_soundly(text: &str) {
    let tree = match yaml::parse(text) {
        Ok(tree) => tree,
        Err(error) => return assert!(error.position.is_some() && !error.to_string().is_empty()),
    };
    for node in tree.nodes() {
        assert_eq!(node.scalar().is_some(), !node.resolve().kind().is_collection());
        let mut end = node.start();
        for child in node.children() {
            assert!(
                end <= child.outer_start() && child.end() <= node.end(),
                "{child:?} in {node:?} of {text:?}"
            );
            end = child.end();
        }
    }
    assert!(
        tree.comment_texts().all(|comment| comment.starts_with('#') && !comment.contains('\n'))
    );
    assert!(!yaml::events(&tree).is_empty());
}

/// The data of each document that has any.
pub fn data(text: &str) -> Option<Vec<Value>> {
    let tree = yaml::parse(text).ok()?;
    tree.roots()
        .filter(|root| root.kind() != Kind::Empty)
        .map(|root| Value::of(root, Reading::Core).ok())
        .collect()
}

/// Whether one of the two readings gets the same JSON from each document. Which one counts depends
/// on what the document was before its edit.
fn says_the_same(found: &str, wanted: &str) -> bool {
    let (found, wanted) = (yaml::parse(found).unwrap(), yaml::parse(wanted).unwrap());
    let [found, wanted] = [&found, &wanted]
        .map(|tree| tree.roots().filter(|root| root.kind() != Kind::Empty).collect::<Vec<_>>());
    let agree = |(found, wanted): (&yaml::Node, &yaml::Node)| {
        [Audience::Core, Audience::Kubernetes].iter().any(|audience| {
            let read = |root| Value::of(root, audience.reading()).unwrap();
            audience.accepts(&read(*found), &read(*wanted))
        })
    };
    found.len() == wanted.len() && found.iter().zip(&wanted).all(agree)
}

/// Any data can be put into any text, and a text's own data changes nothing.
/// Returns false, with nothing checked, if either text has no data that we can read.
pub fn reconciles(original: &str, edited: &str) -> bool {
    if data(original).is_none() || data(edited).is_none() {
        return false;
    }
    let (old, new) = (yaml::parse(original).unwrap(), yaml::parse(edited).unwrap());
    let result = reconcile_stream(&old, &new)
        .unwrap_or_else(|error| panic!("{error}\n{original:?}\n{edited:?}"));
    assert!(says_the_same(&result, edited), "{original:?}\n{edited:?}\n{result:?}");
    assert_eq!(reconcile_stream(&old, &old).unwrap(), original);
    true
}

pub fn reconciled(original: &str, wanted: &Value) -> String {
    let tree = yaml::parse(original).unwrap();
    let edited = reconcile(&tree, wanted, Layout::default());
    let edited = edited.unwrap_or_else(|error| {
        panic!("{error}\n{original}\n=== wanted\n{}", yamlkeep::edit::to_flow_yaml(wanted))
    });
    edited.map_or(original.to_owned(), yaml::Tree::into_text)
}

pub fn sorted_documents(text: &str) -> String {
    let tree = yaml::parse(text).unwrap();
    let sorted = sort::sort_documents(&tree, &KindOrder::new(vec![], vec![]));
    sorted.unwrap_or_else(|error| panic!("{error}\n{text:?}")).unwrap_or_else(|| text.to_owned())
}
