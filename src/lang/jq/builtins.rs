//! The functions that filters can call, besides those of jaq's standard library.

use std::cell::RefCell;
use std::path::Path;
use std::sync::Arc;

use jaq_core::box_iter::box_once;
use jaq_core::data::HasLut;
use jaq_core::load::parse::Def;
use jaq_core::native::{Fun, bome, unary, v};
use jaq_core::path::Opt;
use jaq_core::{Bind, Cv, DataT, Error, Lut, RunPtr, ValR, ValT, ValX, ValXs, load};
use jaq_json::{Num, Val as Json};

use super::val::{Contents, Val};
use super::{answer, deleting, document, limits, patterns};
use crate::text::{Result, display_path};
use crate::yaml::{self, Document, Value};

/// What a filter may know of the machine that it runs on.
pub struct Host {
    pub variables: Vec<(String, String)>,
    pub load: Box<Load>,
    /// Shows what `debug` and `stderr` are given.
    pub show: fn(&str),
}

/// Reads a file's one document.
type Load = dyn Fn(&str) -> Result<Arc<Document>> + Send + Sync;

impl Host {
    pub(super) fn environment(&self) -> Value {
        Value::map(self.variables.iter().map(|(name, text)| (name, Value::string(text))))
    }
}

/// Tells jaq our types.
pub(super) struct Yaml;

impl DataT for Yaml {
    type V<'a> = Val;
    type Data<'a> = Context<'a>;
}

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub lut: &'a Lut<Yaml>,
    pub host: Option<&'a Host>,
    /// Where the input is from, if it is one document.
    pub file: Option<&'a Path>,
    /// What `load` has given, whose Secrets no message may show.
    pub loaded: &'a RefCell<Vec<Arc<Document>>>,
}

impl<'a> HasLut<'a, Yaml> for Context<'a> {
    /// The interpreter asks for this at each of its operations.
    fn lut(&self) -> &'a Lut<Yaml> {
        limits::spend(1);
        self.lut
    }
}

/// Later ones take the place of earlier ones.
pub(super) fn definitions(bare_names: &str) -> Vec<Def<&str>> {
    // A definition would hide our own function of that name.
    let library = jaq_core::defs().chain(jaq_std::defs()).filter(|it| it.name != "delpaths");
    let mut all: Vec<Def<&str>> = library.collect();
    for code in [include_str!("builtins.jq"), bare_names] {
        all.extend(load::parse(code, |parser| parser.defs()).unwrap_or_default());
    }
    all
}

pub(super) fn names() -> Vec<&'static str> {
    definitions("")
        .into_iter()
        .map(|it| it.name)
        .chain(functions().map(|(name, ..)| name))
        .collect()
}

pub(super) fn functions() -> impl Iterator<Item = Fun<Yaml>> {
    let own: [(&str, usize, RunPtr<Yaml>); 18] = [
        ("length", 0, |cv| bome(length(&cv.1))),
        ("has", 1, |cv| unary(cv, |whole, key| Ok(whole.child(&key)?.is_some().into()))),
        ("contains", 1, |cv| unary(cv, |whole, part| Ok(contains(&whole, &part).into()))),
        ("delpaths", 1, |cv| unary(cv, deleting::delete_paths)),
        ("mapped_from", 1, |cv| unary(cv, |new, old| Ok(new.mapped_from(&old)))),
        ("split_matches", 2, |cv| bome(split_matches(cv))),
        ("tonumber", 0, |cv| bome(to_number(cv.1))),
        ("input_filename", 0, |cv| bome(Ok(file_name(&cv)))),
        ("indices", 1, |cv| unary(cv, indices)),
        ("tojson", 0, |cv| bome(Ok(cv.1.to_string().into()))),
        ("fromjson", 0, |cv| bome(from_json(&cv.1))),
        ("toyaml", 0, |cv| {
            bome(answer::yaml_text(&cv.1).map(Val::from).map_err(|it| Error::str(&it.message)))
        }),
        ("fromyaml", 0, |cv| bome(from_yaml(&cv.1))),
        ("env", 0, |cv| bome(host_of(&cv).map(|host| Val::from(&host.environment())))),
        ("strenv", 1, |cv| with_host(cv, variable)),
        ("load", 1, |cv| {
            let loaded = cv.0.data().loaded;
            with_host(cv, move |host, path| load_file(host, path, loaded))
        }),
        ("debug_empty", 0, |cv| show(&cv, format!("[\"DEBUG:\",{}]", cv.1))),
        ("stderr_empty", 0, |cv| show(&cv, cv.1.text())),
    ];
    let names = own.map(|(name, ..)| name);
    let library =
        jaq_core::funs().chain(jaq_std::funs()).filter(move |(name, ..)| !names.contains(name));
    let own = own.map(|(name, arguments, run)| (name, v(arguments), run));
    let update: RunPtr<Yaml> = |cv| box_once(update_paths(cv));
    let update = ("update_paths", [Bind::Var(()), Bind::Fun(())].into(), update);
    library.chain(own.into_iter().chain([update]).map(jaq_core::native::run::<Yaml>))
}

fn split_matches((mut context, text): Cv<'_, Yaml>) -> ValR<Val> {
    let (flags, pattern) = (context.pop_var(), context.pop_var());
    let flags = if flags.is_null() { "" } else { text_of(&flags)? };
    patterns::split_matches(text_of(&text)?, text_of(&pattern)?, flags)
}

fn length(value: &Val) -> ValR<Val> {
    match value.data() {
        Contents::List(items) => Ok(items.len().into()),
        Contents::Map(map) => Ok(map.len().into()),
        Contents::Scalar(Json::Null) => Ok(0usize.into()),
        Contents::Scalar(Json::Num(_)) if *value < Val::from(0usize) => -value.clone(),
        Contents::Scalar(Json::Num(_)) => Ok(value.clone()),
        Contents::Scalar(_) => Ok(text_of(value)?.chars().count().into()),
    }
}

fn contains(whole: &Val, part: &Val) -> bool {
    match (whole.data(), part.data()) {
        (Contents::List(whole), Contents::List(part)) => {
            part.iter().all(|part| whole.iter().any(|it| contains(it, part)))
        }
        (Contents::Map(whole), Contents::Map(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|it| contains(it, part)))
        }
        _ => whole
            .as_str()
            .zip(part.as_str())
            .map_or_else(|| whole == part, |(whole, part)| whole.contains(part)),
    }
}

fn indices(whole: Val, part: Val) -> ValR<Val> {
    fn starts<T: PartialEq>(whole: &[T], part: &[T]) -> Val {
        let windows = whole.windows(part.len().max(1)).enumerate();
        windows.filter(|(_, window)| *window == part).map(|(at, _)| Val::from(at)).collect()
    }
    let letters = |text: &Val| text_of(text).map(|it| it.chars().collect::<Vec<_>>());
    match (whole.data(), part.data()) {
        (Contents::Scalar(Json::Null), _) => Ok(whole),
        (Contents::List(whole), Contents::List(part)) => Ok(starts(whole, part)),
        (Contents::List(whole), _) => Ok(starts(whole, &[part])),
        _ => Ok(starts(&letters(&whole)?, &letters(&part)?)),
    }
}

fn text_of(value: &Val) -> ValR<&str, Val> {
    value.as_str().ok_or_else(|| Error::typ(value.clone(), "string"))
}

fn to_number(value: Val) -> ValR<Val> {
    if matches!(value.scalar(), Some(Json::Num(_))) {
        return Ok(value);
    }
    let text = value.as_str().unwrap_or_default();
    let Some(float) = text.parse::<f64>().ok().filter(|_| text.contains(char::is_numeric)) else {
        return Err(Error::str(format_args!("cannot read {value} as a number")));
    };
    // A number in JSON's form keeps its digits.
    Ok(from_json(&value).unwrap_or_else(|_| {
        Num::from_str_radix(text, 10).map_or_else(|| float.into(), |it| Json::Num(it).into())
    }))
}

fn file_name(cv: &Cv<'_, Yaml>) -> Val {
    cv.0.data().file.map_or_else(Val::null, |file| display_path(file).to_string().into())
}

fn from_json(text: &Val) -> ValR<Val> {
    let is_json = serde_json::from_str::<serde::de::IgnoredAny>(text_of(text)?);
    is_json.map_err(|error| Error::str(format_args!("cannot read {text} as JSON: {error}")))?;
    from_yaml(text)
}

fn from_yaml(text: &Val) -> ValR<Val> {
    let failed = |cause: &str| Error::str(format_args!("cannot read {text} as YAML: {cause}"));
    let tree = yaml::parse(text_of(text)?.to_owned()).map_err(|error| failed(&error.message))?;
    limits::spend(tree.nodes().len());
    match tree.documents().len() {
        0 => Ok(Val::null()),
        1 => document(tree, None, 0)
            .and_then(|it| Val::of_root(&it))
            .map_err(|it| failed(&it.message)),
        _ => Err(failed("it has several documents")),
    }
}

fn host_of<'a>(cv: &Cv<'a, Yaml>) -> ValR<&'a Host, Val> {
    cv.0.data()
        .host
        .ok_or_else(|| Error::str("a pipeline's step can read neither files nor the environment"))
}

fn with_host<'a>(cv: Cv<'a, Yaml>, run: impl Fn(&Host, &str) -> ValR<Val> + 'a) -> ValXs<'a, Val> {
    let host = host_of(&cv);
    unary(cv, move |_, argument| run(host.clone()?, text_of(&argument)?))
}

fn variable(host: &Host, name: &str) -> ValR<Val> {
    let found = host.variables.iter().find(|(known, _)| known == name);
    found
        .map(|(_, text)| text.clone().into())
        .ok_or_else(|| Error::str(format_args!("the variable {name} is not set")))
}

fn load_file(host: &Host, path: &str, loaded: &RefCell<Vec<Arc<Document>>>) -> ValR<Val> {
    let document = (host.load)(path).map_err(|error| {
        // A fault in the text is told as that file's, whose line may have to be hidden.
        if error.position.is_some() {
            limits::refuse(error.in_file(Path::new(path)));
        }
        Error::str(format_args!("{path}: {}", error.message))
    })?;
    if !loaded.borrow().iter().any(|it| Arc::ptr_eq(it, &document)) {
        loaded.borrow_mut().push(document.clone());
    }
    Val::of_root(&document).map_err(|error| Error::str(&error.message))
}

fn show<'a>(cv: &Cv<'a, Yaml>, text: String) -> ValXs<'a, Val> {
    if let Some(host) = cv.0.data().host {
        (host.show)(&text);
    }
    Box::new(std::iter::empty())
}

/// `update_paths($paths; update)`.
fn update_paths<'a>((mut context, mut whole): Cv<'a, Yaml>) -> ValX<'a, Val> {
    let (update, update_context) = context.pop_fun();
    let paths = context.pop_var();
    let deleted = RefCell::new(Vec::new());
    for path in deleting::items_of(&paths)? {
        whole = update_at(whole, deleting::items_of(path)?, &|old| {
            update.run((update_context.clone(), old.clone())).next().unwrap_or_else(|| {
                deleted.borrow_mut().push(path.clone());
                Ok(old)
            })
        })?;
    }
    let deleted = deleted.into_inner();
    if deleted.is_empty() {
        return Ok(whole);
    }
    Ok(deleting::delete_paths(whole, deleted.into_iter().collect())?)
}

fn update_at<'a>(value: Val, path: &[Val], update: &dyn Fn(Val) -> ValX<'a, Val>) -> ValX<'a, Val> {
    let Some((segment, rest)) = path.split_first() else { return update(value) };
    value.map_index(segment, Opt::Essential, |child| box_once(update_at(child, rest, update)))
}
