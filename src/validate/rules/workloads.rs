//! The controllers that make pods from a template.

use foldhash::HashSet;

use super::check::{Check::*, Judge, Table};
use super::cron;
use super::field::Field;
use super::pod::all_containers;
use super::selector::{matches_template, selects_something, template_has_labels};
use super::syntax::*;
use crate::text::Report;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("apps.v1.Deployment", &[Required("spec")]),
    ("apps.v1.DeploymentSpec", &[
        With(controller), AtLeast("replicas", 0), AtLeast("revisionHistoryLimit", 0),
        With(progress_deadline),
    ]),
    ("apps.v1.DeploymentStrategy", &[Choice("type"), With(rolls_only_if_asked)]),
    ("apps.v1.RollingUpdateDeployment", &[With(deployment_pace)]),

    ("apps.v1.StatefulSet", &[Required("spec")]),
    ("apps.v1.StatefulSetSpec", &[
        With(controller), AtLeast("replicas", 0), Choice("podManagementPolicy"), With(service_name),
        SkipIf("volumeClaimTemplates", |judge, _| !judge.is_since(34)),
    ]),
    ("apps.v1.StatefulSetUpdateStrategy", &[Choice("type"), With(rolls_only_if_asked)]),
    ("apps.v1.RollingUpdateStatefulSetStrategy", &[AtLeast("partition", 0)]),
    ("apps.v1.StatefulSetOrdinals", &[AtLeast("start", 0)]),
    ("apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy", &[
        Among("whenDeleted", &["Delete", "Retain"]), Among("whenScaled", &["Delete", "Retain"]),
    ]),

    ("apps.v1.DaemonSet", &[Required("spec")]),
    ("apps.v1.DaemonSetSpec", &[With(controller), AtLeast("revisionHistoryLimit", 0)]),
    ("apps.v1.DaemonSetUpdateStrategy", &[Choice("type"), With(daemon_set_pace)]),

    ("apps.v1.ReplicaSet", &[Required("spec")]),
    ("apps.v1.ReplicaSetSpec", &[With(controller), AtLeast("replicas", 0)]),
    ("core.v1.ReplicationController", &[Required("spec")]),
    ("core.v1.ReplicationControllerSpec", &[
        With(keeps_pods_running), AtLeast("replicas", 0), With(plain_selector),
    ]),

    ("batch.v1.Job", &[Required("spec"), With(job)]),
    ("batch.v1.JobSpec", &[
        Required("template"), With(pods_can_finish),
        AtLeast("parallelism", 0), AtLeast("completions", 0), AtLeast("backoffLimit", 0),
        AtLeast("activeDeadlineSeconds", 0), AtLeast("ttlSecondsAfterFinished", 0),
        NotEmpty("completionMode"), Choice("completionMode"), With(indexes),
        AtLeast("backoffLimitPerIndex", 0), AtLeast("maxFailedIndexes", 0),
        Choice("podReplacementPolicy"), With(exit_codes),
    ]),
    ("batch.v1.PodFailurePolicyRule", &[Required("action"), Choice("action"), With(failure_rule)]),
    ("batch.v1.PodFailurePolicyOnExitCodesRequirement", &[
        Required("operator"), Choice("operator"), Required("values"),
    ]),
    ("batch.v1.PodFailurePolicyOnPodConditionsPattern", &[
        Required("type"), Is("type", QUALIFIED_NAME), Among("status", &["True", "False", "Unknown"]),
    ]),

    ("batch.v1.CronJob", &[Required("spec"), With(cron_job)]),
    ("batch.v1.CronJobSpec", &[
        Required("schedule"), With(cron::schedule), NotEmpty("timeZone"), Is("timeZone", cron::TIME_ZONE),
        Required("jobTemplate"), Choice("concurrencyPolicy"), AtLeast("startingDeadlineSeconds", 0),
        AtLeast("successfulJobsHistoryLimit", 0), AtLeast("failedJobsHistoryLimit", 0),
    ]),
    ("batch.v1.JobTemplateSpec", &[Required("spec")]),
];

fn controller(judge: &mut Judge, spec: Field) {
    judge.require(spec.get("selector"));
    selects_something(judge, spec);
    matches_template(judge, spec);
    keeps_pods_running(judge, spec);
}

fn keeps_pods_running(judge: &mut Judge, spec: Field) {
    judge.require(spec.get("template"));
    judge.between(spec.get("minReadySeconds"), 0, i64::MAX);
    let pod = spec.get("template").get("spec");
    judge.among(pod.get("restartPolicy"), &["Always"]);
    judge.forbid(pod.get("activeDeadlineSeconds"), "for pods that are kept running");
}

/// A ReplicationController with no selector takes its template's labels for one.
fn plain_selector(judge: &mut Judge, spec: Field) {
    let (selector, template) = (spec.get("selector"), spec.get("template"));
    template_has_labels(judge, template, selector);
    if !selector.has_entries() && !template.get("metadata").get("labels").has_entries() {
        judge.refuse(Rule::Selector, selector, "a selector, or labels in the template, are needed");
    }
}

fn progress_deadline(judge: &mut Judge, spec: Field) {
    let (deadline, ready) = (spec.get("progressDeadlineSeconds"), spec.get("minReadySeconds"));
    if deadline.integer().unwrap_or(600) <= ready.integer().unwrap_or(0) {
        let message = "`progressDeadlineSeconds`, 600 by default, must be above `minReadySeconds`";
        judge.refuse(Rule::Range, if deadline.is_set() { deadline } else { ready }, message);
    }
}

fn service_name(judge: &mut Judge, spec: Field) {
    if judge.is_since(33) {
        judge.syntax_if_filled(spec.get("serviceName"), DNS_LABEL);
    }
}

fn rolls_only_if_asked(judge: &mut Judge, strategy: Field) {
    if matches!(&*strategy.get("type").text(), "Recreate" | "OnDelete") {
        judge.forbid(strategy.get("rollingUpdate"), "unless `type` is RollingUpdate");
    }
}

/// Checks a count of pods or a percentage of them, and gives its number.
pub fn share_of_pods(judge: &mut Judge, share: Field, most_percent: i64) -> Option<i64> {
    if share.integer().is_some() || !share.is_set() {
        judge.between(share, 0, i64::MAX);
        return share.integer();
    }
    let text = share.text();
    let digits = text.strip_suffix('%').unwrap_or_default();
    if digits.is_empty() || !digits.bytes().all(|it| it.is_ascii_digit()) {
        let error = Report::error("this must be a whole number or a percentage");
        judge.report(Rule::Format, share, error.help("write `2`, with no quotes, or `25%`"));
        return None;
    }
    let percent = digits.parse().ok()?;
    if percent > most_percent {
        judge.refuse(Rule::Range, share, format!("this must be at most {most_percent}%"));
    }
    Some(percent)
}

const NO_PROGRESS: &str = "`maxUnavailable` and `maxSurge` cannot both be 0";

fn deployment_pace(judge: &mut Judge, update: Field) {
    let unavailable = share_of_pods(judge, update.get("maxUnavailable"), 100);
    let surge = share_of_pods(judge, update.get("maxSurge"), i64::MAX);
    if (unavailable, surge) == (Some(0), Some(0)) {
        judge.refuse(Rule::Range, update.get("maxUnavailable"), NO_PROGRESS);
    }
}

fn daemon_set_pace(judge: &mut Judge, strategy: Field) {
    if strategy.get("type").text() == "OnDelete" {
        return;
    }
    let update = strategy.get("rollingUpdate");
    let unavailable = share_of_pods(judge, update.get("maxUnavailable"), 100).unwrap_or(1);
    let surge = share_of_pods(judge, update.get("maxSurge"), 100).unwrap_or(0);
    if unavailable == 0 && surge == 0 {
        judge.refuse(Rule::Range, update.get("maxUnavailable"), NO_PROGRESS);
    } else if unavailable != 0 && surge != 0 {
        judge.forbid(update.get("maxSurge"), "unless `maxUnavailable` is set to 0");
    }
}

fn job(judge: &mut Judge, job: Field) {
    let spec = job.get("spec");
    if spec.get("manualSelector").is_true() {
        judge.require_for(spec.get("selector"), "with `manualSelector`");
        return matches_template(judge, spec);
    }
    name_fits(judge, 63, "it becomes a label of the Job's pods");
    spec.get("selector").get("matchLabels").for_each_entry(|key, value| {
        if !key.ends_with("controller-uid") && !key.ends_with("job-name") {
            let message = "a Job's own selector needs `manualSelector: true`";
            judge.refuse(Rule::Selector, value, message);
        }
    });
}

fn cron_job(judge: &mut Judge, cron_job: Field) {
    name_fits(judge, 52, "its Jobs' names are 11 longer, and become labels");
    let job = cron_job.get("spec").get("jobTemplate").get("spec");
    judge.forbid(job.get("selector"), "in a CronJob");
    judge.forbid_flag(job.get("manualSelector"), "in a CronJob");
}

fn name_fits(judge: &mut Judge, most: usize, reason: &str) {
    let name = judge.root().get("metadata").get("name");
    if name.text().len() > most {
        let message = format!("this name may have at most {most} characters, as {reason}");
        judge.refuse(Rule::Name, name, message);
    }
}

fn pods_can_finish(judge: &mut Judge, spec: Field) {
    let policy = spec.get("template").get("spec").get("restartPolicy");
    judge.require_for(policy, "in a Job, as `Never` or `OnFailure`");
    if spec.get("podFailurePolicy").is_set() {
        judge.among(policy, &["Never"]);
    } else {
        judge.among(policy, &["Never", "OnFailure"]);
    }
}

fn indexes(judge: &mut Judge, spec: Field) {
    if spec.get("completionMode").text() != "Indexed" {
        judge.forbid(spec.get("backoffLimitPerIndex"), "unless `completionMode` is Indexed");
    } else if spec.get("parallelism").is_set() {
        // With neither, both are 1.
        judge.require_for(spec.get("completions"), "when `completionMode` is Indexed");
    }
    if spec.get("maxFailedIndexes").exceeds(spec.get("completions")) {
        judge.refuse(Rule::Range, spec.get("maxFailedIndexes"), "this is above `completions`");
    }
    if !spec.get("backoffLimitPerIndex").is_set() {
        judge.forbid(spec.get("maxFailedIndexes"), "without `backoffLimitPerIndex`");
    }
}

fn exit_codes(judge: &mut Judge, spec: Field) {
    let rules = spec.get("podFailurePolicy").get("rules");
    if !rules.is_filled() {
        return;
    }
    let containers = all_containers(spec.get("template").get("spec"));
    let names: HashSet<_> = containers.map(|container| container.get("name").text()).collect();
    for codes in rules.items().map(|rule| rule.get("onExitCodes")) {
        let name = codes.get("containerName");
        if name.is_set() && !names.contains(&name.text()) {
            judge.refuse(Rule::Reference, name, "the template has no container of this name");
        }
        let values = codes.get("values");
        if !values.items().map(Field::integer).is_sorted_by(|one, next| one < next) {
            judge.refuse(Rule::Range, values, "each exit code must be above the one before it");
        }
    }
}

fn failure_rule(judge: &mut Judge, rule: Field) {
    if rule.get("onExitCodes").is_set() == rule.get("onPodConditions").is_filled() {
        judge.refuse(Rule::OneOf, rule, "this needs either `onExitCodes` or `onPodConditions`");
    }
}
