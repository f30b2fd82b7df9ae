//! The language server: the calls that `fmt` and `validate` make, for texts that an editor holds.
//!
//! | File | Job |
//! |---|---|
//! | `transport`, `params` | Messages on stdin and stdout, and what we read of them |
//! | `session` | The open buffers, and which answer each message gets |
//! | `buffer`, `lines` | One open text, and the protocol's positions in it |
//! | `salvage` | A tree for text that is half typed |
//! | `formatting`, `diagnostics`, `fixes`, `completion`, `symbols`, `definition` | One feature each |

mod buffer;
mod completion;
mod definition;
mod diagnostics;
mod fixes;
mod formatting;
mod lines;
mod params;
mod salvage;
mod session;
mod symbols;
mod transport;

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Request, Response, ResponseError};
use serde_json::Value as Json;

use crate::text::Result;
use session::Session;

/// After so long with no message, we look whether a config or a CRD has changed on disk.
const SHORTEST_REST: Duration = Duration::from_secs(1);
/// A rest is at least so many times as long as the last look took.
const REST_PER_LOOK: u32 = 100;
const LONGEST_REST: Duration = Duration::from_secs(30);

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

enum Phase {
    Starting,
    Running(Box<Session>),
    ShutDown,
}

type Answer = Result<Json, ResponseError>;

/// Serves one editor until it says `exit` or goes away.
pub fn serve() -> Result<Ending> {
    let inbox = transport::listen()?;
    let (mut phase, mut rest) = (Phase::Starting, SHORTEST_REST);
    loop {
        // Changes that are waiting already are judged together.
        let next = match inbox.try_recv() {
            Ok(message) => Ok(message),
            Err(_) => {
                phase.publish()?;
                inbox.recv_timeout(rest)
            }
        };
        match next {
            Ok(Message::Notification(notice)) if notice.method == "exit" => break,
            Ok(Message::Notification(notice)) => phase.with_session(|it| it.take_note(notice)),
            Ok(Message::Request(request)) => {
                phase.publish()?;
                let id = request.id.clone();
                let response_result = surviving(|| phase.answer(request)).unwrap_or_else(|| {
                    Err(refusal(ErrorCode::InternalError, "this is a bug in yamlkeep"))
                });
                transport::send(Response { id, response_result })?;
            }
            Ok(Message::Response(_)) => {}
            Err(RecvTimeoutError::Timeout) => {
                let start = Instant::now();
                phase.with_session(Session::distrust_disk);
                phase.publish()?;
                rest = (start.elapsed() * REST_PER_LOOK).clamp(SHORTEST_REST, LONGEST_REST);
            }
            Err(RecvTimeoutError::Disconnected) => {
                phase.publish()?;
                break;
            }
        }
    }
    Ok(if matches!(phase, Phase::ShutDown) { Ending::AfterShutdown } else { Ending::Abrupt })
}

impl Phase {
    fn answer(&mut self, Request { method, params, .. }: Request) -> Answer {
        match (&mut *self, method.as_str()) {
            (Phase::Starting, "initialize") => {
                let session = Session::new(&params);
                let offer = session.capabilities();
                *self = Phase::Running(Box::new(session));
                Ok(offer)
            }
            (Phase::Starting, _) => {
                Err(refusal(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (Phase::Running(_), "initialize") => {
                Err(refusal(ErrorCode::InvalidRequest, "the server is initialized already"))
            }
            (Phase::Running(_), "shutdown") => {
                *self = Phase::ShutDown;
                Ok(Json::Null)
            }
            (Phase::Running(session), _) => session.answer(&method, params),
            (Phase::ShutDown, _) => {
                Err(refusal(ErrorCode::InvalidRequest, "the server has been shut down"))
            }
        }
    }

    fn with_session(&mut self, work: impl FnOnce(&mut Session)) {
        if let Phase::Running(session) = self {
            surviving(|| work(session));
        }
    }

    fn publish(&mut self) -> Result<()> {
        let Phase::Running(session) = self else { return Ok(()) };
        session.news().into_iter().try_for_each(transport::send)
    }
}

/// A bug that one text brings out must not cost the user the server. The panic shows on stderr.
fn surviving<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn refusal(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}
