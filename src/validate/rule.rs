//! The codes that findings carry, by which users switch them off.

use std::str::FromStr;

use crate::text::Report;

macro_rules! rules {
    ($($variant:ident $name:literal $summary:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Deserialize)]
        pub enum Rule { $(#[serde(rename = $name)] $variant),* }

        impl Rule {
            /// Each rule with its name and what it finds.
            pub const ALL: &[(Rule, &str, &str)] = &[$((Rule::$variant, $name, $summary)),*];
        }
    };
}

rules! {
    ApiVersion "api-version" "The release or the CRD does not serve the kind in this `apiVersion`",
    UnknownKind "unknown-kind" "One of Kubernetes' own groups has no such kind, or a CRD has it in another case",
    MissingSchema "missing-schema" "No schema describes the kind, with `--missing-schemas error`",
    UnknownField "unknown-field" "The type has no such field",
    DuplicateKey "duplicate-key" "A map has one key twice",
    Type "type" "A value is of the wrong type, as Kubernetes reads it",
    Format "format" "A quantity, time, base64 text, address, path or the like is malformed, or kubectl cannot parse the text",
    Required "required" "A field is missing or empty",
    Enum "enum" "A value is not one of those allowed",
    Range "range" "A number, a length or a count is out of range",
    Name "name" "A name has the wrong syntax or length",
    Label "label" "A label's key or value has the wrong syntax or length",
    Annotation "annotation" "An annotation's key is malformed, or they are too large",
    Selector "selector" "A selector is malformed, or does not match its template",
    Duplicate "duplicate" "Two items have one name, port or key",
    Reference "reference" "A name refers to nothing in the same resource",
    Resources "resources" "A request is above its limit, or a resource's name or amount is not allowed",
    OneOf "one-of" "Exactly one of several fields is needed",
    Forbidden "forbidden" "A field or value is not allowed beside another",
    Schedule "schedule" "A cron schedule is malformed",
    Schema "schema" "A value breaks another limit of its CRD or JSON schema",
    Cel "cel" "A value breaks one of its CRD's `x-kubernetes-validations`",
    PlainSecret "plain-secret" "A file named `*.sops.yaml` has a Secret's value in the clear",
    Values "values" "The values of a chart in the repository break its `values.schema.json`",
    Dangling "dangling" "A reference leads to nothing in the cluster's roots, as a warning",
    Port "port" "A Service or its pods lack a port that is asked for, as a warning",
    NoPods "no-pods" "A Service selects no pod, as a warning",
    Cycle "cycle" "Flux objects depend on each other, as a warning",
    DefinedTwice "defined-twice" "Two roots of a cluster define one resource, as a warning",
    UnusedFile "unused-file" "No root uses a resource's file beside a kustomization, as a warning",
    Ignore "ignore" "An `ignore[…]` comment names no rule, as a warning",
    Build "build" "A root does not build, or `build` warns of it. Only the warnings can be switched off",
}

impl Rule {
    pub fn name(self) -> &'static str {
        Rule::ALL[self as usize].1
    }
}

impl FromStr for Rule {
    type Err = Report;

    fn from_str(text: &str) -> Result<Rule, Report> {
        serde::Deserialize::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}
