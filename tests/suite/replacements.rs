//! apply-replacements.
