//! A CronJob's schedule and time zone.

use super::check::Judge;
use super::field::Field;
use super::syntax::{Form, Syntax, is_file_name};
use crate::text::Report;
use crate::validate::Rule;

/// Which zones there are depends on the server's own database, so only the form is checked.
pub const TIME_ZONE: Syntax = &Form {
    rule: Rule::Schedule,
    what: "the name of a time zone",
    help: "write one such as `Europe/Paris` or `Etc/UTC`",
    test: |text| !text.eq_ignore_ascii_case("local") && text.split(['/', '+']).all(is_file_name),
};

const SHORTHANDS: &[&str] =
    &["@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"];

/// One of a schedule's five columns.
struct Column {
    what: &'static str,
    least: u64,
    most: u64,
    /// Words for the numbers from `least` on.
    names: &'static [&'static str],
}

const MONTHS: &[&str] =
    &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const DAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];

const COLUMNS: [Column; 5] = [
    Column { what: "minute", least: 0, most: 59, names: &[] },
    Column { what: "hour", least: 0, most: 23, names: &[] },
    Column { what: "day of the month", least: 1, most: 31, names: &[] },
    Column { what: "month", least: 1, most: 12, names: MONTHS },
    Column { what: "day of the week", least: 0, most: 6, names: DAYS },
];

pub fn schedule(judge: &mut Judge, spec: Field) {
    let schedule = spec.get("schedule");
    if let Err(error) = check(&schedule.text()) {
        judge.report(Rule::Schedule, schedule, error);
    }
}

fn check(schedule: &str) -> Result<(), Report> {
    if schedule.contains("TZ=") {
        return Err(Report::error("a schedule cannot name a time zone").help("use `timeZone`"));
    }
    if SHORTHANDS.contains(&schedule) || schedule.starts_with("@every ") {
        return Ok(());
    }
    if schedule.split_whitespace().count() != COLUMNS.len() {
        let help = "give the minute, hour, day of the month, month and day of the week";
        let error = Report::error("a schedule has five parts, or is a word such as `@daily`");
        return Err(error.help(help));
    }
    for (list, column) in schedule.split_whitespace().zip(&COLUMNS) {
        if !list.split(',').all(|range| range.is_empty() || column.allows(range)) {
            let Column { what, least, most, .. } = column;
            let help =
                format!("use `*`, or numbers from {least} to {most}, as in `1,3` or `1-5/2`");
            return Err(Report::error(format!("the schedule's {what} is not valid")).help(help));
        }
    }
    Ok(())
}

impl Column {
    /// Such as `*`, `5`, `mon-fri` or `*/10`.
    fn allows(&self, range: &str) -> bool {
        let (span, step) = range.split_once('/').unwrap_or((range, "1"));
        if !step.parse::<u64>().is_ok_and(|step| step > 0) {
            return false;
        }
        let (first, last) = span.split_once('-').unwrap_or((span, span));
        if matches!(first, "*" | "?") {
            return true;
        }
        match (self.number(first), self.number(last)) {
            (Some(first), Some(last)) => self.least <= first && first <= last && last <= self.most,
            _ => false,
        }
    }

    fn number(&self, text: &str) -> Option<u64> {
        match self.names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
            Some(index) => Some(self.least + index as u64),
            None => text.parse().ok(),
        }
    }
}
