//! Volumes and their sources, claims, and storage classes.

use super::check::{Check, Check::*, Judge, Table};
use super::container::exposed_field;
use super::field::Field;
use super::metadata::labels_and_annotations;
use super::syntax::*;
use crate::text::Report;
use crate::validate::Rule;

#[rustfmt::skip]
pub const TABLE: Table = &[
    ("core.v1.Volume", &[Required("name"), Is("name", DNS_LABEL), With(volume_has_one_source)]),
    ("core.v1.EmptyDirVolumeSource", &[With(|judge, it| judge.not_negative(it.get("sizeLimit")))]),
    ("core.v1.HostPathVolumeSource", &[Required("path"), Is("path", PATH_WITHOUT_PARENT), Choice("type")]),
    ("core.v1.PersistentVolumeClaimVolumeSource", &[Required("claimName")]),
    ("core.v1.EphemeralVolumeSource", &[Required("volumeClaimTemplate")]),
    ("core.v1.SecretVolumeSource", &[Required("secretName"), DEFAULT_MODE]),
    ("core.v1.ConfigMapVolumeSource", &[Required("name"), DEFAULT_MODE]),
    ("core.v1.KeyToPath", &[Required("key"), Required("path"), Is("path", PROJECTED_PATH), MODE]),
    ("core.v1.DownwardAPIVolumeSource", &[DEFAULT_MODE]),
    ("core.v1.DownwardAPIVolumeFile", &[
        Required("path"), Is("path", PROJECTED_PATH), MODE,
        ExactlyOne(&["fieldRef", "resourceFieldRef"]), With(downward_file),
    ]),
    ("core.v1.ProjectedVolumeSource", &[DEFAULT_MODE, With(projected_paths_differ)]),
    ("core.v1.VolumeProjection", &[
        AtMostOne(&["secret", "configMap", "downwardAPI", "serviceAccountToken"]),
        Skip("clusterTrustBundle"),
    ]),
    ("core.v1.SecretProjection", &[Required("name")]),
    ("core.v1.ConfigMapProjection", &[Required("name")]),
    ("core.v1.ServiceAccountTokenProjection", &[
        Required("path"), Between("expirationSeconds", 600, 1 << 32),
    ]),

    ("core.v1.CSIVolumeSource", &[Required("driver"), Is("driver", DRIVER_NAME)]),
    ("core.v1.CSIPersistentVolumeSource", &[
        Required("driver"), Is("driver", DRIVER_NAME), Required("volumeHandle"), With(csi_secrets),
    ]),
    ("core.v1.LocalVolumeSource", &[Required("path"), Is("path", PATH_WITHOUT_PARENT)]),
    ("core.v1.NFSVolumeSource", &[Required("server"), Required("path"), Is("path", ABSOLUTE_PATH)]),
    ("core.v1.GCEPersistentDiskVolumeSource", &[Required("pdName"), Between("partition", 0, 255)]),
    ("core.v1.AWSElasticBlockStoreVolumeSource", &[Required("volumeID"), Between("partition", 0, 255)]),
    ("core.v1.AzureFileVolumeSource", &[Required("secretName"), Required("shareName")]),
    ("core.v1.ISCSIVolumeSource", &[Required("targetPortal"), Required("iqn"), Between("lun", 0, 255)]),
    ("core.v1.CephFSVolumeSource", &[Required("monitors")]),
    ("core.v1.RBDVolumeSource", &[Required("monitors"), Required("image")]),
    ("core.v1.FlexVolumeSource", &[Required("driver")]),

    ("core.v1.PersistentVolumeClaim", &[Required("spec")]),
    ("core.v1.PersistentVolumeClaimTemplate", &[
        Required("spec"), With(|judge, it| labels_and_annotations(judge, it.get("metadata"))),
    ]),
    ("core.v1.PersistentVolumeClaimSpec", &[
        Required("accessModes"), Choice("accessModes"), With(exclusive_access),
        NotEmpty("volumeMode"), Choice("volumeMode"), Is("storageClassName", SUBDOMAIN),
        With(|judge, it| size(judge, it.get("resources").get("requests"))),
    ]),
    ("core.v1.PersistentVolume", &[Required("spec")]),
    ("core.v1.PersistentVolumeSpec", &[
        Required("accessModes"), Choice("accessModes"), With(exclusive_access),
        NotEmpty("volumeMode"), Choice("volumeMode"), Is("storageClassName", SUBDOMAIN),
        Choice("persistentVolumeReclaimPolicy"), With(persistent_volume),
    ]),
    ("core.v1.VolumeNodeAffinity", &[Required("required")]),
    ("storage.v1.StorageClass", &[
        Required("provisioner"), Is("provisioner", ANY_CASE_QUALIFIED_NAME),
        Among("reclaimPolicy", &["Delete", "Retain"]),
        NotEmpty("volumeBindingMode"), Choice("volumeBindingMode"),
    ]),
    ("core.v1.TopologySelectorLabelRequirement", &[
        Required("key"), Is("key", LABEL_KEY), Required("values"),
    ]),
    ("storage.v1.CSIDriver", &[]),
    ("storage.v1.CSIDriverSpec", &[
        Among("fsGroupPolicy", &["File", "None", "ReadWriteOnceWithFSType"]),
        Among("volumeLifecycleModes", &["Ephemeral", "Persistent"]),
    ]),
];

const MODE: Check = With(|judge, file| mode(judge, file.get("mode")));
const DEFAULT_MODE: Check = With(|judge, volume| mode(judge, volume.get("defaultMode")));

const DRIVER_NAME: Syntax = &Form {
    rule: Rule::Name,
    what: "the name of a CSI driver",
    help: "use a domain of up to 63 characters, such as `disk.example.com`",
    test: |text| text.len() <= 63 && in_lower_case(text, is_subdomain),
};

fn mode(judge: &mut Judge, mode: Field) {
    if mode.integer().is_some_and(|bits| !(0..=0o777).contains(&bits)) {
        let error = Report::error("a file's mode must be from 0 to 0777, which is 511");
        judge.report(Rule::Range, mode, error.help("an octal number starts with a zero: `0644`"));
    }
}

/// Reports each source after the first, and says whether there is any. Every map is one, but `others`.
fn one_source(judge: &mut Judge, volume: Field, others: &[&str]) -> bool {
    let mut has_source = false;
    volume.for_each_entry(|key, source| {
        if !source.node.is_map() || others.contains(&key) {
            return;
        }
        if has_source {
            judge.refuse(Rule::OneOf, source, "a volume can have only one source");
        }
        has_source = true;
    });
    has_source
}

/// With none it is an `emptyDir`.
fn volume_has_one_source(judge: &mut Judge, volume: Field) {
    one_source(judge, volume, &[]);
}

fn downward_file(judge: &mut Judge, file: Field) {
    const FIELDS: &[&str] = &[
        "metadata.name",
        "metadata.namespace",
        "metadata.uid",
        "metadata.labels",
        "metadata.annotations",
    ];
    exposed_field(judge, file.get("fieldRef"), FIELDS);
    let resource = file.get("resourceFieldRef");
    if resource.is_set() {
        judge.require_for(resource.get("containerName"), "in a volume");
    }
}

fn projected_paths_differ(judge: &mut Judge, volume: Field) {
    let projections = volume.get("sources").items().flat_map(|source| {
        [source.get("secret"), source.get("configMap"), source.get("downwardAPI")]
    });
    judge.unique(projections.flat_map(|it| it.get("items").items()), "path");
}

fn csi_secrets(judge: &mut Judge, source: Field) {
    for key in ["controllerPublishSecretRef", "controllerExpandSecretRef", "nodePublishSecretRef"] {
        let secret = source.get(key);
        if secret.is_set() {
            judge.require(secret.get("name"));
            judge.require(secret.get("namespace"));
            judge.syntax_if_filled(secret.get("namespace"), DNS_LABEL);
        }
    }
}

fn exclusive_access(judge: &mut Judge, spec: Field) {
    let modes = spec.get("accessModes").items();
    let is_exclusive = |mode: &Field| mode.text() == "ReadWriteOncePod";
    if let Some(exclusive) = modes.clone().find(is_exclusive)
        && !modes.clone().all(|mode| is_exclusive(&mode))
    {
        judge.forbid(exclusive, "beside another access mode");
    }
}

fn size(judge: &mut Judge, amounts: Field) {
    judge.require(amounts.get("storage"));
    judge.positive(amounts.get("storage"));
}

fn persistent_volume(judge: &mut Judge, spec: Field) {
    size(judge, spec.get("capacity"));
    if !one_source(judge, spec, &["capacity", "claimRef", "nodeAffinity"]) {
        judge.refuse(Rule::OneOf, spec, "this needs a source, such as `csi`, `nfs` or `local`");
    }
    if spec.get("local").is_set() {
        judge.require_for(spec.get("nodeAffinity"), "for a local volume");
    }
}
