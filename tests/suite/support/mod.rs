pub mod generate;
pub mod oracle;
pub mod promises;
pub mod sandbox;
