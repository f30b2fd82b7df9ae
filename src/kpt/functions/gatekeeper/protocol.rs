//! What the child process is asked and what it answers, both as JSON. Every number but a line is an
//! index into one of the request's lists.

use serde::{Deserialize, Serialize};

use crate::lang::rego::{Fault, Policy};
use crate::text::Identity;

#[derive(Deserialize, Serialize)]
pub(super) struct Request {
    /// One for each template.
    pub policies: Vec<Policy>,
    /// Each resource, with its JSON.
    pub objects: Vec<(Identity, String)>,
    /// One for each constraint.
    pub jobs: Vec<Job>,
}

#[derive(Deserialize, Serialize)]
pub(super) struct Job {
    pub template: usize,
    /// As JSON.
    pub parameters: String,
    pub objects: Vec<usize>,
}

/// One line of the answer.
#[derive(Deserialize, Serialize)]
pub(super) enum Event {
    /// Tells which template to blame if the child never finishes.
    Started {
        template: usize,
    },
    Violation {
        job: usize,
        object: usize,
        message: String,
    },
    /// The last event. With no object, the template does not compile.
    Failure {
        template: usize,
        object: Option<usize>,
        fault: Fault,
    },
}
