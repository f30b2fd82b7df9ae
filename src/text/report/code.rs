//! The kinds of report, by names that programs can rely on while messages are reworded.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Code {
    /// Whatever has no code of its own.
    #[default]
    General,
    /// A file or folder cannot be read or written.
    Io,
    /// The bytes are no text that YAML allows.
    Encoding,
    Syntax,
    UnknownAlias,
    DuplicateKey,
    /// A file ends inside a block scalar, about whose value readers disagree.
    OpenEnd,
    /// An input or a result is past one of our limits.
    Limit,
    /// A build needs the network, a chart or a plugin, and this run may not use it.
    Unavailable,
    /// `.yamlkeep.yaml` or a function's config is invalid.
    Config,
    Kptfile,
    /// A document lacks what every resource must have.
    Resource,
    /// A setter or its marker is amiss.
    Setter,
    /// A step of a pipeline failed.
    Function,
    /// One of a function's `results`.
    Result,
    /// A CRD, a JSON schema or a policy is itself invalid.
    Schema,
    /// A resource breaks the rule of `validate` that has this name.
    Rule(&'static str),
    /// A jq filter is invalid, or failed.
    Filter,
    /// Two sides of a merge made changes that cannot both be kept.
    Conflict,
    /// A file was passed over.
    Skipped,
    /// A file was changed, or would be. The next two are alike.
    Changed,
    Created,
    Deleted,
    /// The check before writing refused our own output.
    Bug,
}

impl Code {
    pub fn name(self) -> &'static str {
        match self {
            Code::General => "general",
            Code::Io => "io",
            Code::Encoding => "encoding",
            Code::Syntax => "syntax",
            Code::UnknownAlias => "unknown-alias",
            Code::DuplicateKey => "duplicate-key",
            Code::OpenEnd => "open-end",
            Code::Limit => "limit",
            Code::Unavailable => "unavailable",
            Code::Config => "config",
            Code::Kptfile => "kptfile",
            Code::Resource => "resource",
            Code::Setter => "setter",
            Code::Function => "function",
            Code::Result => "result",
            Code::Schema => "invalid-schema",
            Code::Rule(name) => name,
            Code::Filter => "filter",
            Code::Conflict => "conflict",
            Code::Skipped => "skipped",
            Code::Changed => "changed",
            Code::Created => "created",
            Code::Deleted => "deleted",
            Code::Bug => "bug",
        }
    }
}
