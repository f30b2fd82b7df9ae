//! `cargo bench`: the core's speed on one thread, over generated input, with yaml-rust2 beside it.

use divan::Bencher;
use divan::counter::BytesCount;
use yamlkeep::edit::{Editor, Layout};
use yamlkeep::format::{self, Options};
use yamlkeep::yaml::{self, Kind, Reading, Value};

const SHAPES: [&str; 4] = ["manifests", "schema", "flow", "long scalars"];

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap();
    divan::main();
}

/// One document of about a megabyte, in the default style.
fn input(shape: &str) -> String {
    let words = |count: usize| "the gate stays shut until dawn ".repeat(count) + "breaks";
    let entry = |index: usize| match shape {
        "manifests" => format!(
            "app{index}:\n  kind: Deployment\n  metadata:\n    name: till-{index} # kpt-set: ${{name}}\n  spec:\n    replicas: 2\n    containers:\n      - name: till\n        image: \"shop/till:1.{index}\"\n        args:\n          - --port=80\n"
        ),
        "schema" => format!(
            "field{index}:\n  properties:\n    mode:\n      description: |-\n        {0}\n        {0}\n      type: string\n  type: object\n",
            words(2)
        ),
        "flow" => {
            format!("row{index}: {{id: {index}, tags: [a, b, 'c d'], at: {{x: 1.5, y: -2}}}}\n")
        }
        _ => format!("text{index}: {}\n", words(300)),
    };
    let mut text = String::new();
    for index in 0.. {
        if text.len() > 1_000_000 {
            break;
        }
        text += &entry(index);
    }
    text
}

fn over<T>(bencher: Bencher<'_, '_>, text: &str, work: impl Fn(&str) -> T) {
    bencher.counter(BytesCount::of_str(text)).bench_local(|| work(divan::black_box(text)));
}

#[divan::bench(args = SHAPES)]
fn parse(bencher: Bencher<'_, '_>, shape: &str) {
    over(bencher, &input(shape), |text| yaml::parse(text).unwrap().nodes().len());
}

/// Events alone, with no tree built: the least that yaml-rust2 can do.
#[divan::bench(args = SHAPES, sample_count = 20)]
fn parse_with_yaml_rust2(bencher: Bencher<'_, '_>, shape: &str) {
    over(bencher, &input(shape), |text| {
        let mut parser = yaml_rust2::parser::Parser::new_from_str(text);
        while parser.next_token().unwrap().0 != yaml_rust2::Event::StreamEnd {}
    });
}

#[divan::bench(args = SHAPES)]
fn format_tidy(bencher: Bencher<'_, '_>, shape: &str) {
    over(bencher, &input(shape), |text| format::format(text, &Options::default()).unwrap());
}

/// Every file changes, so each result is parsed again and compared.
#[divan::bench(args = SHAPES)]
fn format_and_check(bencher: Bencher<'_, '_>, shape: &str) {
    let options = Options::default().with([("indent", "4")]).unwrap();
    over(bencher, &(input(shape) + "\n\n"), |text| format::format(text, &options).unwrap());
}

/// Replaces every hundredth plain value.
#[divan::bench(args = SHAPES, sample_count = 20)]
fn edit(bencher: Bencher<'_, '_>, shape: &str) {
    over(bencher, &input(shape), |text| {
        let tree = yaml::parse(text).unwrap();
        let mut editor = Editor::new(&tree);
        let values =
            tree.nodes().filter(|node| node.kind() == Kind::Plain && node.indicator().is_some());
        values.step_by(100).for_each(|node| editor.replace(node, Value::string("new")));
        editor.apply().unwrap()
    });
}

/// Changes every hundredth top-level entry.
#[divan::bench(args = SHAPES, sample_count = 20)]
fn reconcile(bencher: Bencher<'_, '_>, shape: &str) {
    let text = input(shape);
    let mut wanted = Value::of(yaml::parse(&text).unwrap().root().unwrap(), Reading::Core).unwrap();
    wanted.children_mut().step_by(100).for_each(|value| value.set(&["new"], Value::plain(1)));
    over(bencher, &text, |text| {
        yamlkeep::edit::reconcile::reconcile(
            &yaml::parse(text).unwrap(),
            &wanted,
            Layout::default(),
        )
        .unwrap()
    });
}
