//! The language server: the calls that `fmt` and `validate` make, for texts that an editor holds.
//!
//! | File | Has |
//! |---|---|
//! | `transport`, `params` | Messages on stdin and stdout, and what we read of them |
//! | `session` | The open documents, and which response each message gets |
//! | `document`, `line_index` | One open text, and the protocol's positions in it |
//! | `recovery` | A tree for text that is half typed |
//! | `formatting`, `diagnostics`, `code_actions`, `completion`, `symbols`, `definition` | One feature each |

mod code_actions;
mod completion;
mod definition;
mod diagnostics;
mod document;
mod formatting;
mod line_index;
mod params;
mod recovery;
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

/// After so long with no message, we poll the disk for changes to configs and CRDs.
const MIN_INTERVAL: Duration = Duration::from_secs(1);
/// The interval is at least so many times as long as the last poll took.
const INTERVAL_PER_POLL: u32 = 100;
const MAX_INTERVAL: Duration = Duration::from_secs(30);

pub enum Ending {
    AfterShutdown,
    Abrupt,
}

enum Lifecycle {
    Uninitialized,
    Running(Box<Session>),
    ShutDown,
}

type ResponseResult = Result<Json, ResponseError>;

/// Serves one client until it says `exit` or goes away.
pub fn serve() -> Result<Ending> {
    let inbox = transport::listen()?;
    let (mut lifecycle, mut interval) = (Lifecycle::Uninitialized, MIN_INTERVAL);
    loop {
        // Changes that are waiting already are checked together.
        let next = match inbox.try_recv() {
            Ok(message) => Ok(message),
            Err(_) => {
                lifecycle.publish_diagnostics()?;
                inbox.recv_timeout(interval)
            }
        };
        match next {
            Ok(Message::Notification(notification)) if notification.method == "exit" => break,
            Ok(Message::Notification(notification)) => {
                lifecycle.with_session(|it| it.handle_notification(notification))
            }
            Ok(Message::Request(request)) => {
                lifecycle.publish_diagnostics()?;
                let id = request.id.clone();
                let bug = || response_error(ErrorCode::InternalError, "this is a bug in yamlkeep");
                let response_result =
                    catch_panic(|| lifecycle.handle_request(request)).unwrap_or_else(|| Err(bug()));
                transport::send(Response { id, response_result })?;
            }
            Ok(Message::Response(_)) => {}
            Err(RecvTimeoutError::Timeout) => {
                let start = Instant::now();
                lifecycle.with_session(Session::on_disk_change);
                lifecycle.publish_diagnostics()?;
                interval = (start.elapsed() * INTERVAL_PER_POLL).clamp(MIN_INTERVAL, MAX_INTERVAL);
            }
            Err(RecvTimeoutError::Disconnected) => {
                lifecycle.publish_diagnostics()?;
                break;
            }
        }
    }
    let is_shut_down = matches!(lifecycle, Lifecycle::ShutDown);
    Ok(if is_shut_down { Ending::AfterShutdown } else { Ending::Abrupt })
}

impl Lifecycle {
    fn handle_request(&mut self, Request { method, params, .. }: Request) -> ResponseResult {
        let invalid = |message| Err(response_error(ErrorCode::InvalidRequest, message));
        match (&mut *self, method.as_str()) {
            (Lifecycle::Uninitialized, "initialize") => {
                let session = Session::new(&params);
                let capabilities = session.capabilities();
                *self = Lifecycle::Running(Box::new(session));
                Ok(capabilities)
            }
            (Lifecycle::Uninitialized, _) => {
                Err(response_error(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (Lifecycle::Running(_), "initialize") => invalid("the server is initialized already"),
            (Lifecycle::Running(_), "shutdown") => {
                *self = Lifecycle::ShutDown;
                Ok(Json::Null)
            }
            (Lifecycle::Running(session), _) => session.handle_request(&method, params),
            (Lifecycle::ShutDown, _) => invalid("the server has been shut down"),
        }
    }

    fn with_session(&mut self, work: impl FnOnce(&mut Session)) {
        if let Lifecycle::Running(session) = self {
            catch_panic(|| work(session));
        }
    }

    fn publish_diagnostics(&mut self) -> Result<()> {
        let Lifecycle::Running(session) = self else { return Ok(()) };
        session.take_notifications().into_iter().try_for_each(transport::send)
    }
}

/// A bug that one text brings out must not cost the user the server. The panic shows on stderr.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

fn response_error(code: ErrorCode, message: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: message.to_string(), data: None }
}
