//! The functions that rules can call: kube-cel's, and ours where those differ from the server's.

use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue, operators};
use kube_cel::cel::extractors::This;
use kube_cel::cel::{
    Context, ExecutionError, FunctionContext, IdedExpr, ResolveResult, Value as CelValue, functions,
};

use super::{meter, urls};
use crate::validate::regexes;

// No rule can spell these names.
pub(super) const METERED: &str = "@metered";
pub(super) const QUANTIFIER: &str = "@quantifier";
const EQUALS: &str = "@equals";
const DIFFERS: &str = "@differs";
const SHORT: &str = "@short";
/// Marks an error that the server is sure to have too.
pub(super) const REFUSED: &str = "@refused";

/// The longest text that `replace` or `join` may repeat.
const MOST_BYTES_REPEATED: usize = 64;

pub(super) fn context() -> &'static Context<'static> {
    static CONTEXT: LazyLock<Context<'static>> = LazyLock::new(|| {
        let mut context = Context::default().with_all();
        context.add_function(METERED, meter::metered);
        context.add_function(QUANTIFIER, quantifier);
        context.add_function(EQUALS, equals);
        context.add_function(DIFFERS, |one, other| equals(one, other).map(|same| !same));
        context.add_function(SHORT, short);
        context.add_function("size", size);
        context.add_function("matches", matches);
        context.add_function("duration", |text: Arc<String>| parse_duration(&text));
        context.add_function("timestamp", |text: Arc<String>| parse_timestamp(&text));
        urls::register(&mut context);
        context.add_function("dyn", |value: CelValue| -> ResolveResult { Ok(value) });
        // It would fill the memory before the meter saw its result.
        context
            .add_function("lists.range", || -> ResolveResult { Err(unsupported("lists.range")) });
        // The library has no types as values, so their names stand in: `type(self) == string`.
        context.add_function("type", type_name);
        for name in ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "uint"]
        {
            context.add_variable_from_value(name, name);
        }
        context
    });
    &CONTEXT
}

/// Sends a call through the function here that mends or guards it, if there is one.
pub(super) fn redirect(call: &mut CallExpr) {
    let repeated = match &*call.func_name {
        operators::EQUALS => return call.func_name = EQUALS.to_owned(),
        operators::NOT_EQUALS => return call.func_name = DIFFERS.to_owned(),
        // The library would ignore the time zone in `getHours('UTC')`.
        name if name.starts_with("get") && !call.args.is_empty() => {
            return call.func_name.push_str("(zone)");
        }
        "replace" => call.args.get_mut(1),
        "join" => call.args.first_mut(),
        _ => None,
    };
    if let Some(IdedExpr { expr, id }) = repeated {
        let args = vec![IdedExpr { id: *id, expr: std::mem::take(expr) }];
        *expr = Expr::Call(CallExpr { func_name: SHORT.to_owned(), target: None, args });
    }
}

/// The answer of one item that settles a loop: false for `all`, and true for `exists`.
pub(super) fn deciding_answer(fold: &ComprehensionExpr) -> Option<bool> {
    match &fold.accu_init.expr {
        Expr::Literal(LiteralValue::Boolean(start)) => Some(!*start.inner()),
        _ => None,
    }
}

/// Runs `all` or `exists`. The library stops at an item that fails, but on the server a later item
/// can still settle the answer: `[{}, {'a': 1}].exists(it, it.a == 1)` is true.
fn quantifier(call: &FunctionContext<'_, '_>) -> ResolveResult {
    let Expr::Comprehension(fold) = &call.args[0].expr else { return Err(unsupported("all")) };
    let deciding = deciding_answer(fold) == Some(true);
    let items = match call.ptx.resolve(&fold.iter_range)? {
        CelValue::List(items) => items.to_vec(),
        CelValue::Map(map) => {
            let mut keys: Vec<_> = map.map.keys().collect();
            keys.sort();
            keys.into_iter().map(CelValue::from).collect()
        }
        _ => return Err(unsupported("all")),
    };
    let mut scope = call.ptx.new_inner_scope();
    scope.add_variable_from_value(&fold.accu_var, !deciding);
    let mut outcome = Ok(CelValue::Bool(!deciding));
    for item in items {
        scope.add_variable_from_value(&fold.iter_var, item);
        match scope.resolve(&fold.loop_step) {
            Ok(CelValue::Bool(answer)) if answer == deciding => return Ok(answer.into()),
            Ok(_) => {}
            Err(error) => outcome = Err(error),
        }
    }
    outcome
}

/// The server ignores the order of a set's items, and values here do not say if they are sets.
fn equals(one: CelValue, other: CelValue) -> Result<bool, ExecutionError> {
    if one == other {
        return Ok(true);
    }
    if let (CelValue::List(one), CelValue::List(other)) = (&one, &other)
        && one.len() == other.len()
        && one.iter().all(|item| other.contains(item))
    {
        return Err(unsupported("=="));
    }
    Ok(false)
}

fn short(value: CelValue) -> ResolveResult {
    match &value {
        CelValue::String(text) if text.len() > MOST_BYTES_REPEATED => Err(unsupported("replace")),
        _ => Ok(value),
    }
}

/// The library counts a string's bytes, and the server its characters.
fn size(
    call: &FunctionContext<'_, '_>,
    This(value): This<CelValue>,
) -> Result<i64, ExecutionError> {
    match value {
        CelValue::String(text) => Ok(text.chars().count() as i64),
        other => functions::size(call, This(other)),
    }
}

fn matches(This(text): This<Arc<String>>, pattern: Arc<String>) -> Result<bool, ExecutionError> {
    let regex = regexes::compile(&pattern).map_err(|_| unsupported("matches"))?;
    Ok(regex.is_match(&text))
}

/// The library reads as much of a duration as it can, where Go wants all of it.
pub(super) fn parse_duration(text: &str) -> ResolveResult {
    if !regexes::matches(text, r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$") {
        return Err(refused("needs a duration, such as `1h30m`"));
    }
    functions::duration(Arc::new(text.trim_start_matches('+').replace(['µ', 'μ'], "u")))
}

/// The server takes a time's parts in UTC, and the library in the zone that it was written in.
pub(super) fn parse_timestamp(text: &str) -> ResolveResult {
    match functions::timestamp(Arc::new(text.replace(',', "."))) {
        Ok(CelValue::Timestamp(time)) => Ok(CelValue::Timestamp(time.to_utc().fixed_offset())),
        _ => Err(refused("needs a time, such as `2030-01-31T09:00:00Z`")),
    }
}

fn type_name(value: CelValue) -> ResolveResult {
    let name = match value {
        CelValue::Bool(_) => "bool",
        CelValue::Bytes(_) => "bytes",
        CelValue::Float(_) => "double",
        CelValue::Int(_) => "int",
        CelValue::List(_) => "list",
        CelValue::Map(_) => "map",
        CelValue::Null => "null_type",
        CelValue::String(_) => "string",
        CelValue::UInt(_) => "uint",
        _ => return Err(unsupported("type")),
    };
    Ok(name.into())
}

/// `cause` follows the words "the rule".
pub(super) fn refused(cause: &str) -> ExecutionError {
    ExecutionError::function_error(REFUSED, cause)
}

pub(super) fn unsupported(function: &str) -> ExecutionError {
    ExecutionError::function_error(function, "not supported")
}
