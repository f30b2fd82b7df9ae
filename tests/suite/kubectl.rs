//! The real reader as the judge: what kubectl reads after an edit must be what the edit meant.
//!
//! Resources are generated with merge keys, aliases and YAML 1.1 scalars, and edited by formatting,
//! sorting keys, reconciling and setting labels. No map has two keys with one name and two types, such
//! as `on` and `"true"`, because kubectl takes either at random. `YAMLKEEP_SEEDS` runs more seeds.
//!
//! kubectl runs offline, once for a whole folder of documents. `.ci/run` installs it.

use fastrand::Rng;
use serde_json::{Value as Json, json};
use yamlkeep::edit::reconcile::reconcile_stream;
use yamlkeep::edit::sort::{Keys, sort_keys};
use yamlkeep::edit::{Layout, to_flow_yaml, to_yaml};
use yamlkeep::yaml::{self, Meaning, Reading, Tree, Value, to_json_under};

use crate::properties::seeds;
use crate::support::generate::HARD_TEXTS;
use crate::support::pitfalls::{Pitfalls, TYPE_LINES};
use crate::support::sandbox::{Sandbox, finish};
use crate::support::{promises, steps};

/// Strings that Go would take for something else, if they had no quotes.
const LOOKALIKES: [&str; 12] =
    ["yes", "N", "Off", "0644", "1_000", "0b11", "0o17", "1e3", "~", "<<", "=", "2021-03-04"];

/// What kubectl reads in each of `texts`.
fn kubectl_reads(texts: &[&str]) -> Vec<Json> {
    let sandbox = Sandbox::new(&[]);
    let file_name = |number: usize| format!("in/{number:08}.yaml");
    // A file for each, because the end of a file and a first `{` both change how it is read.
    for (number, text) in texts.iter().enumerate() {
        sandbox.write(file_name(number), text);
    }
    let mut kubectl = sandbox.command("kubectl");
    kubectl.env("KUBECONFIG", "/dev/null").env("HOME", sandbox.path(""));
    kubectl.args("patch --local -f in --type merge -p {} -o json".split(' '));
    let run = finish(&mut kubectl, b"");
    if run.code != Some(0) {
        let refused = (0..texts.len()).find(|&it| run.stderr.contains(&file_name(it)));
        panic!("{}\n{}", run.stderr, refused.map_or("", |number| texts[number]));
    }
    let documents = serde_json::Deserializer::from_str(&run.stdout).into_iter();
    let read: Vec<Json> = documents.map(|it| with_one_kind_of_number(it.unwrap())).collect();
    assert_eq!(read.len(), texts.len());
    read
}

/// kubectl prints `1.0` as `1`, and rounds what is too large for 64 bits.
fn with_one_kind_of_number(json: Json) -> Json {
    match json {
        Json::Number(number) => match (number.as_i64(), number.as_f64()) {
            (Some(whole), _) if whole.unsigned_abs() < 1 << 53 => json!(whole),
            (_, Some(real)) if real.fract() == 0.0 && real.abs() < 9e15 => json!(real as i64),
            (_, real) => json!(real),
        },
        Json::Array(items) => items.into_iter().map(with_one_kind_of_number).collect(),
        Json::Object(fields) => {
            fields.into_iter().map(|(key, it)| (key, with_one_kind_of_number(it))).collect()
        }
        other => other,
    }
}

fn we_read(text: &str) -> Json {
    let tree = yaml::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let value = Value::of(tree.root().unwrap(), Reading::Kubernetes).unwrap();
    let json = to_json_under(Reading::Kubernetes, &value, None);
    with_one_kind_of_number(serde_json::from_str(&json).unwrap())
}

/// A generated resource, and what kubectl reads in it.
struct Sample<'a> {
    text: &'a str,
    data: &'a Json,
}

struct Edit {
    name: String,
    result: String,
    meant: Json,
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_what_each_edit_meant() {
    let texts: Vec<String> = seeds().map(resource).collect();
    let read = kubectl_reads(&texts.iter().map(String::as_str).collect::<Vec<_>>());
    let samples: Vec<Sample> =
        texts.iter().zip(&read).map(|(text, data)| Sample { text, data }).collect();

    let mut edits = Vec::new();
    for (at, sample) in samples.iter().enumerate() {
        assert_eq!(we_read(sample.text), *sample.data, "{}", sample.text);
        let mut rng = Rng::with_seed(at as u64);
        let other = &samples[(at + 1) % samples.len()];
        let mut made = rearrangements(sample, &mut rng);
        made.extend(reconciliations(sample, other, &mut rng));
        made.extend(settings(sample, &mut rng));
        edits.extend(made.into_iter().map(|edit| (sample.text, edit)));
    }

    let results: Vec<&str> = edits.iter().map(|(_, edit)| edit.result.as_str()).collect();
    for ((before, edit), found) in edits.iter().zip(kubectl_reads(&results)) {
        let Edit { name, result, meant } = edit;
        assert!(found == *meant, "{name}\n{before}\n=== became\n{result}\n{found}\n{meant}");
    }
    println!("kubectl judged {} edits of {} documents", edits.len(), samples.len());
}

/// Every eighth is JSON.
fn resource(seed: u64) -> String {
    let text = TYPE_LINES.to_owned() + &Pitfalls::new(seed).body();
    if seed % 8 == 7 { format!("{:#}\n", we_read(&text)) } else { text }
}

/// Edits that must change no data.
fn rearrangements(sample: &Sample, rng: &mut Rng) -> Vec<Edit> {
    let Sample { text, data } = *sample;
    let edit = |name: &str, result| Edit { name: name.to_owned(), result, meant: data.clone() };
    let mut edits = vec![edit("format", run_step(text, "format", ""))];
    for style in rng.choose_multiple(promises::STYLES, 3) {
        edits.push(edit(&format!("fmt {style}"), promises::formats_stably(text, style)));
    }
    for order in [Keys::Alphabetical, Keys::Kubernetes] {
        let sorted = sort_keys(&yaml::parse(text).unwrap(), order);
        let sorted = sorted.unwrap_or_else(|error| panic!("{error}\n{text}"));
        edits.push(edit("sort --keys", sorted.map_or(text.to_owned(), Tree::into_text)));
    }
    edits
}

fn reconciliations(sample: &Sample, other: &Sample, rng: &mut Rng) -> Vec<Edit> {
    let Sample { text, data } = *sample;
    assert_eq!(reconciled(text, text), text);
    assert_eq!(reconciled(text, &data.to_string()), text);

    let mut edits = Vec::new();
    let mut add = |name: &str, result: String, meant: &Json| {
        edits.push(Edit { name: format!("reconcile {name}"), result, meant: meant.clone() });
    };
    let mut meant = data.clone();
    for _ in 0..4 {
        mutate(&mut meant[rng.choice(["spec", "spec", "common", "shared"]).unwrap()], rng);
        add("with changed data", reconciled(text, &meant.to_string()), &meant);
    }
    add(&format!("with\n{}\n===", other.text), reconciled(text, other.text), other.data);
    // What is no resource must be right under both readings, and so under this one.
    if let Some(body) = text.strip_prefix(TYPE_LINES) {
        // To YAML 1.2 these would be duplicates of the same words with no quotes.
        let body = body.replace("'on':", "p:").replace("\"no\":", "q:");
        assert_eq!(reconciled(&body, &body), body);
        let mut fields = meant.as_object().unwrap().clone();
        fields.retain(|key, _| key != "apiVersion" && key != "kind");
        let result = reconciled(&body, &Json::Object(fields).to_string());
        add("what is no resource", TYPE_LINES.to_owned() + &result, &meant);
    }
    edits
}

/// Edits of one field, whose text may be shared with others.
fn settings(sample: &Sample, rng: &mut Rng) -> Vec<Edit> {
    let mut edits = Vec::new();
    for field in ["labels", "annotations"] {
        let key = rng.choice(["app", "size", "new", "true", "8", "yes", "0644"]).unwrap();
        let (step, value) = (format!("set-{field} {key}=$"), hard_string(rng));
        let mut meant = sample.data.clone();
        meant["metadata"][field][key] = json!(value);
        let result = run_step(sample.text, &step, value);
        edits.push(Edit { name: format!("{step} with {value:?}"), result, meant });
    }
    edits
}

fn hard_string(rng: &mut Rng) -> &'static str {
    if rng.bool() { rng.choice(HARD_TEXTS).unwrap() } else { rng.choice(LOOKALIKES).unwrap() }
}

/// Replaces, adds or removes one value somewhere.
fn mutate(data: &mut Json, rng: &mut Rng) {
    let new = match rng.usize(..6) {
        0 => json!(rng.choice([420, 644, 1000, 3]).unwrap()),
        1 => json!(rng.bool()),
        2 => json!({hard_string(rng): [hard_string(rng)]}),
        _ => json!(hard_string(rng)),
    };
    match data {
        Json::Object(fields) if !fields.is_empty() && rng.usize(..10) > 0 => {
            let key = fields.keys().nth(rng.usize(..fields.len())).unwrap().clone();
            match rng.usize(..6) {
                0 => _ = fields.remove(&key),
                1 => _ = fields.insert(hard_string(rng).to_owned(), new),
                _ => mutate(&mut fields[&key], rng),
            }
        }
        Json::Array(items) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            match rng.usize(..6) {
                0 => _ = items.remove(at),
                1 => items.insert(at, new),
                2 => rng.shuffle(items),
                _ => mutate(&mut items[at], rng),
            }
        }
        _ => *data = new,
    }
}

fn reconciled(original: &str, edited: &str) -> String {
    reconcile_stream(&yaml::parse(original).unwrap(), &yaml::parse(edited).unwrap())
        .unwrap_or_else(|error| panic!("{error}\n{original}\n=== with\n{edited}"))
}

fn run_step(text: &str, step: &str, value: &str) -> String {
    steps::runs_soundly(text, step, value)
        .unwrap_or_else(|| panic!("{step} with {value:?} refused\n{text}"))
}

/// Texts that are numbers, or nearly, and the words that have a meaning.
fn plain_scalars() -> Vec<String> {
    let words = "y Y yes Yes YES yEs n N no No NO on On ON oN off Off OFF true True TRUE tRUE \
        false False FALSE null Null NULL nULL ~ .inf -.Inf +.INF .NaN 2021-03-04 1e999 1e39";
    let parts = "0 0 1 1 7 8 9 00 12 _ _ . . - + e E e- 0x 0X 0o 0O 0b 0B f : 9223372036854775807";
    let parts: Vec<&str> = parts.split(' ').collect();
    let mut texts: Vec<String> = words.split(' ').map(str::to_owned).collect();
    for seed in seeds() {
        let mut rng = Rng::with_seed(seed);
        for _ in 0..30 {
            texts.push((0..rng.usize(1..6)).map(|_| *rng.choice(&parts).unwrap()).collect());
        }
    }
    texts.retain(|text| text != "-" && !text.ends_with(':') && !text.starts_with(':'));
    texts.sort();
    texts.dedup();
    texts
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_each_scalar_and_key_as_we_do() {
    let mut items = Vec::new();
    for text in plain_scalars() {
        // kubectl refuses a whole file for a value that JSON lacks, or for a key of some types.
        let (is_value, is_key) = match Reading::Kubernetes.of_plain(&text) {
            Meaning::Float(number) => (number.is_finite(), true),
            Meaning::Int(number) => (true, i64::try_from(number).is_ok()),
            Meaning::Null => (true, false),
            _ => (true, true),
        };
        if is_value {
            items.push(format!("- {text}\n"));
        }
        if is_key {
            items.push(format!("- {text}: x\n"));
        }
    }
    let text = format!("{TYPE_LINES}spec:\n{}", items.concat());
    let (theirs, ours) = (kubectl_reads(&[&text]).remove(0), we_read(&text));
    for (at, item) in items.iter().enumerate() {
        assert_eq!(ours["spec"][at], theirs["spec"][at], "{item}");
    }
    println!("kubectl judged {} scalars and keys", items.len());
}

#[test]
#[ignore = "needs kubectl"]
fn kubectl_reads_each_new_string_as_that_string() {
    let mut texts = plain_scalars();
    texts.extend(HARD_TEXTS.into_iter().chain(LOOKALIKES).map(str::to_owned));
    let list = Value::seq(texts.iter().map(|text| Value::map([(text, Value::string(text))])));
    let block = format!("{TYPE_LINES}spec:\n{}", to_yaml(&list, Layout::default()));
    let flow = format!("{TYPE_LINES}spec: {}\n", to_flow_yaml(&list));
    for read in kubectl_reads(&[&block, &flow]) {
        for (at, text) in texts.iter().enumerate() {
            assert_eq!(read["spec"][at], json!({text: text}));
        }
    }
}
