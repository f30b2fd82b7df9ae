//! `=`, `|=` and their kin as jq has them: all paths are found in the input first, and what
//! `|= empty` deletes goes last and together. jaq takes one path after the other, so an earlier change
//! would shift or hide a later one.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::path::Part;

/// No filter can spell this name.
const RIGHT_SIDE: &str = "$right side";

/// Turns the assignments in a filter into calls of `modify`.
pub(super) fn rewrite(term: &mut Term<&str>) {
    subterms(term).into_iter().for_each(rewrite);
    let Term::BinOp(left, operator, right) = term else { return };
    let modify = |paths, update| Term::Call("modify", vec![paths, update]);
    // No change can alter what such a path names, and it is by far the commonest.
    let is_plain = matches!(&**left, Term::Path(start, _) if matches!(**start, Term::Id));
    match operator {
        BinaryOp::Update => *term = modify(std::mem::take(left), std::mem::take(right)),
        BinaryOp::Assign | BinaryOp::UpdateMath(_) | BinaryOp::UpdateAlt if !is_plain => {
            let update =
                Term::BinOp(Term::Id.into(), operator.clone(), Term::Var(RIGHT_SIDE).into());
            let bind = BinaryOp::Pipe(Some(Pattern::Var(RIGHT_SIDE)));
            let body = modify(std::mem::take(left), update);
            *term = Term::BinOp(std::mem::take(right), bind, body.into());
        }
        _ => {}
    }
}

fn subterms<'t, 's>(term: &'t mut Term<&'s str>) -> Vec<&'t mut Term<&'s str>> {
    let mut all: Vec<&mut Term<&str>> = Vec::new();
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => {}
        Term::Neg(inner) | Term::Label(_, inner) => all.push(inner),
        Term::Arr(items) => all.extend(items.as_deref_mut()),
        Term::BinOp(left, _, right) => all.extend([&mut **left, right]),
        Term::Call(_, arguments) => all.extend(arguments),
        Term::Fold(_, source, _, arguments) => {
            all.extend(arguments.iter_mut().chain([&mut **source]))
        }
        Term::TryCatch(body, handler) => {
            all.extend(handler.as_deref_mut().into_iter().chain([&mut **body]))
        }
        Term::Def(definitions, rest) => {
            all.extend(definitions.iter_mut().map(|it| &mut it.body).chain([&mut **rest]));
        }
        Term::Obj(entries) => {
            all.extend(entries.iter_mut().flat_map(|(key, value)| value.iter_mut().chain([key])));
        }
        Term::IfThenElse(branches, otherwise) => {
            all.extend(branches.iter_mut().flat_map(|(condition, then)| [condition, then]));
            all.extend(otherwise.as_deref_mut());
        }
        Term::Str(_, parts) => {
            for part in parts {
                if let StrPart::Term(interpolated) = part {
                    all.push(interpolated);
                }
            }
        }
        Term::Path(start, path) => {
            all.push(start);
            for (part, _) in &mut path.0 {
                match part {
                    Part::Index(index) => all.push(index),
                    Part::Range(from, to) => all.extend(from.iter_mut().chain(to)),
                }
            }
        }
    }
    all
}
