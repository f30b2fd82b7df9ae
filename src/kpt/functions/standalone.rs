//! Being one built-in function for another runner, such as kpt or kustomize.

use super::{BuiltIn, Call, Log, Pinned, Stage, image};
use crate::kpt::krm::{self, Envelope, Incoming, Resource};
use crate::kube::Image;
use crate::text::{Report, Result};

pub struct Response {
    /// The ResourceList. After a failure it has the items as they came, and the failure as a result.
    pub list: Result<String>,
    pub stderr: String,
    pub failure: Option<Report>,
}

impl Pinned {
    /// `name` may have a registry and a version.
    pub fn named(name: &str) -> Result<Pinned> {
        let image = Image::split(name);
        let function = image::built_in(&image).ok_or_else(|| BuiltIn::unknown(&image.name))?;
        function.pinned(&image.tag).ok_or_else(|| {
            Report::error(format!("`{name}` is not built in at this version"))
                .help("`yamlkeep function --list` names the versions")
        })
    }

    /// `config` is used in place of the list's own, which goes back as it came.
    pub fn respond(&self, list: Incoming, config: Option<&Resource>) -> Response {
        let sent_config = list.config.as_ref();
        let mut call = Call::alone(config.or(sent_config), Envelope::Foreign);
        let mut output = list.resources.clone();
        let failure = self.run(&mut output, &mut call).err();
        let Log { mut results, stderr, .. } = call.log;
        if let Some(error) = &failure {
            results.push(Report::error(&error.message));
            output = list.resources;
        }
        let list = krm::write_list(&output, sent_config, &results, Envelope::Foreign);
        Response { list, stderr, failure }
    }
}
