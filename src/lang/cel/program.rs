//! One expression: parsed, adapted to the library's quirks, and run.

use kube_cel::cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use kube_cel::cel::parser::Parser;
use kube_cel::cel::{Context, IdedExpr, Value as CelValue};

use super::failure::Failure;
use super::{doubts, library, meter, strings};
use crate::text::regexes;

// These three keep the parser and the interpreter within the stack.
const MOST_BYTES: usize = 8192;
const MOST_BRACKETS_DEEP: u16 = 32;
const MOST_LEVELS: usize = 100;

/// What stands before the dot in functions such as `sets.contains`.
const NAMESPACES: [&str; 8] =
    ["base64", "format", "ip", "lists", "math", "optional", "sets", "strings"];

pub struct Program {
    expression: IdedExpr,
    pub uses_old_self: bool,
}

impl Program {
    pub fn compile(source: &str) -> Result<Program, Failure> {
        if source.len() > MOST_BYTES {
            return Err(Failure::unsupported("it is too long"));
        }
        let source = &*strings::with_plain_literals(source);
        if has_doubled_sign(source) {
            return Err(Failure::unsupported("the CEL library misreads `!!` and `--`"));
        }
        let mut expression = meter::guarded(|| parse(source))?;
        let uses_old_self = expression.references().has_variable("oldSelf");
        adapt(&mut expression, 0)?;
        Ok(Program { expression, uses_old_self })
    }

    pub fn run(&self, scope: &Context<'_>) -> Result<CelValue, Failure> {
        doubts::take();
        meter::guarded(|| scope.resolve(&self.expression).map_err(|error| Failure::of(&error)))
    }
}

fn has_doubled_sign(source: &str) -> bool {
    regexes::matches(source, r#"^([^"]|"[^"]*")*(!\s*!|--)"#)
}

fn parse(source: &str) -> Result<IdedExpr, Failure> {
    let parser = Parser::new().enable_optional_syntax(true).max_recursion_depth(MOST_BRACKETS_DEEP);
    parser.parse(source).map_err(|errors| match errors.errors.first() {
        // The grammar is the server's, but for names in backticks.
        Some(error)
            if error.msg.starts_with("Syntax error")
                && !errors.to_string().contains("Recursion")
                && !source.contains('`') =>
        {
            Failure::Broken(format!(
                "its syntax is wrong at line {}, column {}",
                error.pos.0, error.pos.1
            ))
        }
        _ => Failure::unsupported("the CEL library cannot parse it"),
    })
}

/// Fixes each node of an expression, and puts it on the meter.
fn adapt(node: &mut IdedExpr, depth: usize) -> Result<(), Failure> {
    if depth > MOST_LEVELS {
        return Err(Failure::unsupported("it is nested too deeply"));
    }
    fix_selection(node);
    if let Expr::Call(call) = &mut node.expr {
        watch_arguments(call);
    }
    for child in children(&mut node.expr) {
        adapt(child, depth + 1)?;
    }
    match &mut node.expr {
        Expr::Literal(_) => return Ok(()),
        Expr::Ident(name) if NAMESPACES.contains(&name.as_str()) => return Ok(()),
        // A lookup copies only what it finds, so `self.a.b` does not pay for all of `self`.
        Expr::Call(call) if matches!(&*call.func_name, operators::INDEX | operators::OPT_INDEX) => {
            unmeter_path(&mut call.args[0]);
        }
        Expr::Call(call) => library::redirect(call),
        Expr::Comprehension(fold) if library::deciding_answer(fold).is_some() => {
            *node = call(library::QUANTIFIER, vec![std::mem::take(node)]);
        }
        _ => {}
    }
    *node = call(library::METERED, vec![std::mem::take(node)]);
    Ok(())
}

fn watch_arguments(watched: &mut CallExpr) {
    let mut function = watched.func_name.clone();
    let mut target = watched.target.as_deref_mut();
    // `ip` is also a common name for a loop's variable.
    if let Some(IdedExpr { expr: Expr::Ident(name), .. }) = &target
        && NAMESPACES.contains(&name.as_str())
        && (name != "ip" || function == "isCanonical")
    {
        function = format!("{name}.{function}");
        target = None;
    }
    if !doubts::is_watched(&function) {
        return;
    }
    // The list on the left decides how two are joined.
    let count = if function == operators::ADD { 1 } else { usize::MAX };
    for argument in target.into_iter().chain(&mut watched.args).take(count) {
        // `map` and `filter` add each item to a variable of their own, which is a plain list.
        if !matches!(&argument.expr, Expr::Ident(name) if name.starts_with('@')) {
            *argument = call(library::WATCHED, vec![text(&function), std::mem::take(argument)]);
        }
    }
}

fn unmeter_path(node: &mut IdedExpr) {
    if let Expr::Call(metered) = &mut node.expr
        && let [inner] = &mut metered.args[..]
    {
        let is_path = match &inner.expr {
            Expr::Ident(_) => true,
            Expr::Call(call) => call.func_name == operators::INDEX,
            _ => false,
        };
        if is_path {
            *node = std::mem::take(inner);
        }
    }
}

/// Turns `a.b` into `a['b']`, `a.?b` into `a[?'b']`, and `has(a.b)` into `a[?'b'].hasValue()`. The
/// library gets the first forms wrong where a value is optional.
fn fix_selection(node: &mut IdedExpr) {
    match &mut node.expr {
        Expr::Select(select) => {
            let arguments = vec![std::mem::take(&mut *select.operand), text(&select.field)];
            *node = if select.test {
                call("hasValue", vec![call(operators::OPT_INDEX, arguments)])
            } else {
                call(operators::INDEX, arguments)
            };
        }
        Expr::Call(select) if select.func_name == operators::OPT_SELECT => {
            select.func_name = operators::OPT_INDEX.to_owned();
        }
        _ => {}
    }
}

fn text(text: &str) -> IdedExpr {
    IdedExpr { id: 0, expr: Expr::Literal(LiteralValue::String(text.to_owned().into())) }
}

fn call(function: &str, args: Vec<IdedExpr>) -> IdedExpr {
    IdedExpr {
        id: 0,
        expr: Expr::Call(CallExpr { func_name: function.to_owned(), target: None, args }),
    }
}

fn children(expression: &mut Expr) -> Vec<&mut IdedExpr> {
    match expression {
        Expr::Call(call) => call.target.as_deref_mut().into_iter().chain(&mut call.args).collect(),
        Expr::Comprehension(fold) => vec![&mut fold.iter_range, &mut fold.loop_step],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => {
            let mut children = Vec::new();
            for entry in &mut map.entries {
                if let EntryExpr::MapEntry(pair) = &mut entry.expr {
                    children.extend([&mut pair.key, &mut pair.value]);
                }
            }
            children
        }
        _ => Vec::new(),
    }
}
