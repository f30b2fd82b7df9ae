use std::io::Read;
fn main() {
    let mut s = Vec::new();
    std::io::stdin().read_to_end(&mut s).unwrap();
    let s = yamlkeep::text::Source::decode(s).unwrap();
    match yamlkeep::syntax::parse(s.text()) {
        Ok(t) => print!("{}", yamlkeep::syntax::events(&t)),
        Err(e) => {
            eprintln!("{e}");
            std::process::exit(2)
        }
    }
}
