//! Making `not` treat an undefined operand as OPA does.
//!
//! OPA evaluates a call's arguments before the `not`, so if one is undefined, the statement fails.
//! In regorus it succeeds, and a policy that relies on OPA's way reports violations that are none.
//! So each such statement gets one before it that holds only if the operands are defined:
//!
//! ```text
//! not allowed(id, rule.ranges)
//! is_array([id, rule.ranges]); not allowed(id, rule.ranges)
//! ```
//!
//! No line may move, so that errors name the right one. Operands that span lines get no guard.

use regorus::Source;
use regorus::unstable::{BoolOp, Expr, Lexer, Literal, Parser, Ref, Token, TokenKind};

use crate::text::spliced;

/// Text that does not parse is left for the engine to refuse.
pub(super) fn guard_operands(module: &str) -> String {
    let Ok(source) = Source::from_contents(String::new(), module.to_owned()) else {
        return module.to_owned();
    };
    let mut insertions: Vec<(usize, String)> = Vec::new();
    let mut lexer = Lexer::new(&source);
    let mut previous = String::new();
    while let Ok(Token(kind, span)) = lexer.next_token()
        && kind != TokenKind::Eof
    {
        let start = span.start as usize;
        if kind == TokenKind::Ident
            && span.text() == "not"
            && previous != "."
            && let Some((guard, length)) = guard_for(&module[start..])
        {
            if previous == "if" {
                // A body needs braces once it has two statements.
                insertions.push((start, format!("{{ {guard}")));
                insertions.push((start + length, " }".to_owned()));
            } else {
                insertions.push((start, guard));
            }
        }
        previous = span.text().to_owned();
    }

    insertions.sort();
    spliced(module, insertions.into_iter().map(|(offset, text)| (offset..offset, text)))
}

/// The guard that the statement at the start of `text` needs, and the statement's length.
fn guard_for(text: &str) -> Option<(String, usize)> {
    let source = Source::from_contents(String::new(), text.to_owned()).ok()?;
    let mut parser = Parser::new(&source).ok()?;
    parser.set_future_keyword("in", &None).ok()?;
    let statement = parser.parse_literal_stmt().ok()?;
    let Literal::NotExpr { expr, .. } = &statement.literal else { return None };
    // Under `with`, the operands may mean something else than they would in the guard.
    if !statement.with_mods.is_empty() {
        return None;
    }
    // The span of a string stops before its closing quote.
    let end = statement.span.end as usize;
    let end = end + usize::from(text[end..].starts_with(['"', '`']));
    let operands = operands(expr, &text["not".len()..end])?;
    if operands.trim().is_empty() || operands.contains('\n') {
        return None;
    }
    Some((format!("is_array([{operands}]); "), end))
}

/// What OPA evaluates first of the negated expression whose text is `whole`, as a list's items.
fn operands(negated: &Expr, whole: &str) -> Option<String> {
    match negated {
        Expr::Call { span, .. } => {
            let (_, arguments) = span.text().split_once('(')?;
            Some(arguments.strip_suffix(')')?.to_owned())
        }
        // Equality is no call. It looks up the references on its two sides by itself.
        Expr::BoolExpr { op: BoolOp::Eq, lhs, rhs, .. } | Expr::AssignExpr { lhs, rhs, .. } => {
            Some(list_of([lhs, rhs], |side| matches!(side, Expr::Call { .. })))
        }
        // This is true or false whenever its operands are defined.
        Expr::BoolExpr { .. } => Some(format!("({whole})")),
        Expr::Membership { value, collection, .. } => Some(list_of([value, collection], is_lookup)),
        _ => None,
    }
}

fn list_of(sides: [&Ref<Expr>; 2], is_wanted: fn(&Expr) -> bool) -> String {
    let wanted = sides.into_iter().filter(|side| is_wanted(side));
    wanted.map(|side| side.span().text()).collect::<Vec<_>>().join(", ")
}

fn is_lookup(expr: &Expr) -> bool {
    matches!(
        expr,
        Expr::Var { .. } | Expr::RefDot { .. } | Expr::RefBrack { .. } | Expr::Call { .. }
    )
}
