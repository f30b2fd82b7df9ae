//! Whose fault it is that an expression has no value.

use kube_cel::cel::ExecutionError;

use crate::text::Report;

/// Marks an error that the server is sure to have too. No rule can spell it.
const REFUSED: &str = "@refused";

/// Why an expression has no value. No cause repeats a value.
#[derive(Clone)]
pub enum Failure {
    /// The server would refuse the CRD.
    Broken(String),
    /// It would fail on the server too, which refuses the resource for that.
    Refused(String),
    /// The fault may be our library's.
    Unsupported(String),
    /// Our own code panicked.
    Bug(Report),
}

impl Failure {
    pub fn unsupported(cause: &str) -> Failure {
        Failure::Unsupported(cause.to_owned())
    }

    pub(super) fn of(error: &ExecutionError) -> Failure {
        let refused = |cause: &str| Failure::Refused(format!("the rule {cause}"));
        match error {
            ExecutionError::NoSuchKey(_) => refused("reads a field that is not set"),
            // This hides an argument's own error. If that was the library's, the meter has noted it.
            ExecutionError::MissingArgumentOrTarget => {
                refused("reads a value that is missing or malformed")
            }
            ExecutionError::IndexOutOfBounds(_) => refused("reads past the end of a list"),
            ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
                refused("divides by zero")
            }
            ExecutionError::FunctionError { function, message } if function == REFUSED => {
                refused(message)
            }
            ExecutionError::FunctionError { function, .. } => {
                Failure::Unsupported(format!("`{function}` fails in the CEL library"))
            }
            ExecutionError::UndeclaredReference(name) => {
                Failure::Unsupported(format!("the CEL library has no `{name}`"))
            }
            _ => Failure::unsupported("the CEL library cannot apply it to these values"),
        }
    }
}

/// `cause` follows the words "the rule".
pub(super) fn refused(cause: &str) -> ExecutionError {
    ExecutionError::function_error(REFUSED, cause)
}

pub(super) fn unsupported(function: &str) -> ExecutionError {
    ExecutionError::function_error(function, "not supported")
}
