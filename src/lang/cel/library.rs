//! The functions that rules can call: kube-cel's, and ours where those differ from the server's.

use std::sync::{Arc, LazyLock};

use kube_cel::KubeCelExt;
use kube_cel::cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue, operators};
use kube_cel::cel::extractors::This;
use kube_cel::cel::objects::{Key, OptionalValue};
use kube_cel::cel::{
    Context, ExecutionError, FunctionContext, IdedExpr, ResolveResult, Value as CelValue, functions,
};

use super::failure::{refused, unsupported};
use super::{doubts, meter, strings, urls};
use crate::kube::parse_quantity;
use crate::text::regexes;

// No rule can spell these names.
pub(super) const METERED: &str = "@metered";
pub(super) const QUANTIFIER: &str = "@quantifier";
pub(super) const WATCHED: &str = "@watched";
const EQUALS: &str = "@equals";
const DIFFERS: &str = "@differs";
const IS_IN: &str = "@is_in";
const OR: &str = "@or";
const OR_VALUE: &str = "@or_value";
const SHORT: &str = "@short";

/// In nanoseconds.
const SECOND: i64 = 1_000_000_000;

pub(super) fn context() -> &'static Context<'static> {
    static CONTEXT: LazyLock<Context<'static>> = LazyLock::new(|| {
        let mut context = Context::default().with_all();
        context.add_function(METERED, meter::metered);
        context.add_function(QUANTIFIER, quantifier);
        context.add_function(EQUALS, |one: CelValue, other: CelValue| equals(&one, &other));
        context.add_function(DIFFERS, |one: CelValue, other: CelValue| !equals(&one, &other));
        context.add_function(IS_IN, is_in);
        context.add_function(OR, or_else);
        context.add_function(OR_VALUE, or_else);
        context.add_function(SHORT, short);
        context.add_function("size", size);
        context.add_function(WATCHED, doubts::watch);
        context.add_function("isQuantity", is_quantity);
        strings::register(&mut context);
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

/// Sends a call through the function here that fixes or guards it, if there is one.
pub(super) fn redirect(call: &mut CallExpr) {
    let repeated = match &*call.func_name {
        operators::EQUALS => return call.func_name = EQUALS.to_owned(),
        operators::NOT_EQUALS => return call.func_name = DIFFERS.to_owned(),
        operators::IN => return call.func_name = IS_IN.to_owned(),
        name @ ("or" | "orValue") if call.args.len() == 1 && call.target.is_some() => {
            call.func_name = if name == "or" { OR } else { OR_VALUE }.to_owned();
            return call.args.extend(call.target.take().map(|optional| *optional));
        }
        // The library would ignore the time zone in `getHours('UTC')`.
        name if name.starts_with("get") && !call.args.is_empty() => {
            return call.func_name.push_str("(zone)");
        }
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

/// Runs `or` or `orValue`, given the fallback and then the optional. The library would evaluate the
/// fallback even where it is not needed.
fn or_else(call: &FunctionContext<'_, '_>) -> ResolveResult {
    let optional = call.ptx.resolve(&call.args[1])?;
    let CelValue::Opaque(opaque) = &optional else { return Err(unsupported("or")) };
    match opaque.downcast_ref::<OptionalValue>().ok_or_else(|| unsupported("or"))?.value() {
        None => call.ptx.resolve(&call.args[0]),
        Some(value) if call.name == OR_VALUE => Ok(value.clone()),
        Some(_) => Ok(optional.clone()),
    }
}

fn is_in(item: CelValue, collection: CelValue) -> Result<bool, ExecutionError> {
    match collection {
        CelValue::List(items) => Ok(items.iter().any(|it| equals(&item, it))),
        CelValue::Map(map) => {
            let key: Key = item.try_into().map_err(|_| unsupported("in"))?;
            Ok(map.map.contains_key(&key))
        }
        _ => Err(unsupported("in")),
    }
}

fn equals(one: &CelValue, other: &CelValue) -> bool {
    let are_equal = one == other;
    if !are_equal && may_be_reordered(one, other) {
        doubts::note(doubts::LISTS);
    }
    are_equal
}

/// Whether the two would be equal if the lists in them had no order.
fn may_be_reordered(one: &CelValue, other: &CelValue) -> bool {
    match (one, other) {
        (CelValue::List(one), CelValue::List(other)) => {
            one.len() == other.len()
                && one.iter().all(|item| other.iter().any(|it| may_be_reordered(item, it)))
        }
        (CelValue::Map(one), CelValue::Map(other)) => {
            one.map.len() == other.map.len()
                && one.map.iter().all(|(key, value)| {
                    other.map.get(key).is_some_and(|it| may_be_reordered(value, it))
                })
        }
        // An optional value may hold a list.
        (CelValue::Opaque(_), CelValue::Opaque(_)) => true,
        _ => one == other,
    }
}

fn short(value: CelValue) -> ResolveResult {
    match &value {
        CelValue::String(text) if text.len() > strings::MOST_BYTES_REPEATED => {
            Err(unsupported("join"))
        }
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

/// Unlike a field that holds one, the function allows no spaces around it.
fn is_quantity(text: Arc<String>) -> bool {
    text.trim() == *text && parse_quantity(&text).is_some()
}

/// As Go reads it. The library takes as much of a duration as it can, and rounds otherwise.
pub fn parse_duration(text: &str) -> ResolveResult {
    if !regexes::matches(text, r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$") {
        return Err(refused("needs a duration, such as `1h30m`"));
    }
    let is_numeric = |it: char| it.is_ascii_digit() || it == '.';
    let numbers = text.split(|it| !is_numeric(it)).filter(|it| !it.is_empty());
    let units = text.trim_start_matches(['+', '-']).split(is_numeric).filter(|it| !it.is_empty());
    let mut total: i64 = 0;
    for (number, unit) in numbers.zip(units) {
        let part = nanoseconds(number, unit).and_then(|it| total.checked_add(it));
        total = part.ok_or_else(|| unsupported("duration"))?;
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    functions::duration(Arc::new(format!("{sign}{}s{}ns", total / SECOND, total % SECOND)))
}

fn nanoseconds(number: &str, unit: &str) -> Option<i64> {
    let unit = match unit {
        "h" => 3600 * SECOND,
        "m" => 60 * SECOND,
        "s" => SECOND,
        "ms" => 1_000_000,
        "ns" => 1,
        _ => 1000,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let [whole, digits] = [whole, fraction].map(|it| format!("0{it}").parse::<i64>().ok());
    let fraction = digits? as f64 * (unit as f64 / 10f64.powi(fraction.len() as i32));
    whole?.checked_mul(unit)?.checked_add(fraction as i64)
}

/// The server takes a time's parts in UTC, and the library in the zone that it was written in.
pub fn parse_timestamp(text: &str) -> ResolveResult {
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
