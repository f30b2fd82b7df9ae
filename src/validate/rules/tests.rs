use super::*;
use crate::kube::Types;
use crate::validate::Options;
use crate::validate::tests::findings_in;
use crate::yaml::parse;

/// Each finding as `code field`.
fn findings(text: &str, version: Version) -> Vec<String> {
    let found = findings_in(text, &Options { version, ..Options::default() });
    found.iter().map(|it| it.split_once(' ').unwrap().1.to_owned()).collect()
}

fn resource(kind: &str, body: &str) -> String {
    let (api_version, kind) = kind.rsplit_once('/').unwrap();
    let metadata = if body.starts_with("metadata") { "" } else { "metadata: {name: a}, " };
    format!("{{apiVersion: {api_version}, kind: {kind}, {metadata}{body}}}")
}

/// Each case fills the `$` in `body`, and has exactly one finding: its code, and how its field ends.
#[track_caller]
fn refuses(kind: &str, body: &str, cases: &[(&str, &str)]) {
    for (case, expected) in cases {
        let found = findings(&resource(kind, &body.replace('$', case)), Version::default());
        let (code, field) = expected.split_once(' ').unwrap();
        let is_expected = |it: &str| it.split(' ').next() == Some(code) && it.ends_with(field);
        assert!(matches!(&found[..], [only] if is_expected(only)), "{case}: {found:?}");
    }
}

const VALID: &[&str] = &[
    include_str!("../../../testdata/validate/cluster.yaml"),
    include_str!("../../../testdata/validate/network.yaml"),
    include_str!("../../../testdata/validate/pods.yaml"),
    include_str!("../../../testdata/validate/surprises.yaml"),
    include_str!("../../../testdata/validate/workloads.yaml"),
];

#[test]
fn what_servers_accept_has_no_finding() {
    for version in Version::all() {
        for text in VALID {
            assert_eq!(findings(text, version), [""; 0], "{version}");
        }
    }
}

/// A misspelt name would switch a rule off in silence.
#[test]
fn the_tables_name_real_types_and_fields() {
    fn collect<'a>(schema: &'a Schema, found: &mut HashMap<&'static str, &'a Schema>) {
        let schema = schema.items().unwrap_or(schema);
        if found.insert(schema.name, schema).is_none() {
            for property in schema.properties() {
                collect(&property.schema, found);
            }
        }
    }
    let (types, mut schemas) = (Types::default(), HashMap::default());
    for text in VALID {
        for root in parse(*text).unwrap().roots() {
            collect(types.schema(root).unwrap(), &mut schemas);
        }
    }
    assert_eq!(ROWS.len(), TABLES.iter().map(|it| it.len()).sum::<usize>(), "a type has two rows");
    for (name, row) in ROWS.iter() {
        let schema = schemas.get(name).unwrap_or_else(|| panic!("no fixture's kind has a {name}"));
        for check in *row {
            use Check::*;
            let keys = match check {
                Required(key)
                | NotEmpty(key)
                | Is(key, _)
                | Each(key, _)
                | Among(key, _)
                | AtLeast(key, _)
                | Between(key, ..)
                | Port(key)
                | MostItems(key, _)
                | Unique(key, _)
                | Labels(key)
                | Skip(key)
                | SkipIf(key, _) => std::slice::from_ref(key),
                ExactlyOne(keys) | AtMostOne(keys) => keys,
                Choice(key) => {
                    let shape = schema.field(key).map(|it| &it.items().unwrap_or(it).shape);
                    assert!(matches!(shape, Some(Shape::Choice(_))), "{name}.{key}");
                    continue;
                }
                With(_) => continue,
            };
            for key in keys {
                assert!(schema.field(key).is_some(), "{name}.{key}");
            }
        }
    }
}

#[test]
fn a_missing_field_is_reported_at_the_map_that_lacks_it() {
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - name: a\n";
    let found = findings_in(pod, &Options::default());
    assert_eq!(found, ["6:5 required spec.containers[0].image"]);
}

#[test]
fn releases_differ() {
    let pod = resource("v1/Pod", "spec: {containers: [{name: a, image: a, env: [{name: 1st}]}]}");
    assert_eq!(findings(&pod, "1.31".parse().unwrap()), ["name spec.containers[0].env[0].name"]);
    assert_eq!(findings(&pod, "1.32".parse().unwrap()), [""; 0]);
}

#[test]
fn metadata() {
    refuses(
        "v1/ConfigMap",
        "metadata: {$}",
        &[
            ("", "required name"),
            ("name: A", "name name"),
            ("generateName: a.", "name generateName"),
            ("name: a, namespace: a.b", "name namespace"),
            ("name: a, labels: {a: b c}", "label a"),
            ("name: a, labels: {_a: b}", "label _a"),
            ("name: a, annotations: {_a: b}", "annotation _a"),
            ("name: a, finalizers: [keep]", "name [0]"),
            ("name: a, finalizers: [orphan, foregroundDeletion]", "one-of finalizers"),
            ("name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]", "required uid"),
        ],
    );
    refuses("v1/Namespace", "metadata: {name: $}", &[("a.b", "name name")]);
    refuses("v1/Service", "metadata: {name: $}, spec: {clusterIP: None}", &[("1a", "name name")]);
    refuses("rbac.authorization.k8s.io/v1/Role", "metadata: {name: $}", &[("a/b", "name name")]);
}

#[test]
fn containers() {
    let pod = "spec: {volumes: [{name: v}], containers: [{name: a, image: a, $}]}";
    refuses(
        "v1/Pod",
        pod,
        &[
            ("imagePullPolicy: always", "enum imagePullPolicy"),
            ("ports: [{containerPort: 0}]", "range containerPort"),
            (
                "ports: [{containerPort: 1, name: a}, {containerPort: 2, name: a}]",
                "duplicate [1].name",
            ),
            (
                "ports: [{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 1}]",
                "duplicate hostPort",
            ),
            ("env: [{name: a=b}]", "name name"),
            ("env: [{name: a, valueFrom: {}}]", "one-of valueFrom"),
            (
                "env: [{name: a, value: a, valueFrom: {secretKeyRef: {name: a, key: a}}}]",
                "forbidden value",
            ),
            (
                "env: [{name: a, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]",
                "enum fieldPath",
            ),
            ("env: [{name: a, valueFrom: {resourceFieldRef: {resource: cpu}}}]", "enum resource"),
            ("envFrom: [{secretRef: {name: A}}]", "name name"),
            ("livenessProbe: {grpc: {port: 1}, tcpSocket: {port: 1}}", "one-of grpc"),
            ("livenessProbe: {grpc: {port: 1}, successThreshold: 2}", "range successThreshold"),
            ("readinessProbe: {httpGet: {port: '80'}}", "name port"),
            ("lifecycle: {preStop: {exec: {}}}", "required command"),
            ("volumeMounts: [{name: w, mountPath: /a}]", "reference name"),
            ("volumeMounts: [{name: v, mountPath: /a, subPath: ../a}]", "format subPath"),
            (
                "volumeMounts: [{name: v, mountPath: /a, subPath: a, subPathExpr: a}]",
                "forbidden subPathExpr",
            ),
            (
                "volumeMounts: [{name: v, mountPath: /a, mountPropagation: Bidirectional}]",
                "forbidden mountPropagation",
            ),
            ("volumeDevices: [{name: v, devicePath: /a}]", "reference name"),
            ("resources: {requests: {cpu: 1001m}, limits: {cpu: 1}}", "resources requests.cpu"),
            ("resources: {limits: {gpu: 1}}", "resources gpu"),
            ("resources: {requests: {hugepages-2Mi: 2Mi}}", "resources hugepages-2Mi"),
            (
                "securityContext: {privileged: true, allowPrivilegeEscalation: false}",
                "forbidden privileged",
            ),
            ("securityContext: {seccompProfile: {type: Localhost}}", "required localhostProfile"),
        ],
    );
}

#[test]
fn pods() {
    refuses(
        "v1/Pod",
        "spec: {containers: [{name: a, image: a}], $}",
        &[
            ("initContainers: [{name: a, image: a}]", "duplicate name"),
            ("initContainers: [{name: b, image: 'a '}]", "format image"),
            ("initContainers: [{name: b, image: a, lifecycle: {}}]", "forbidden lifecycle"),
            ("serviceAccount: A", "name serviceAccount"),
            ("hostPID: true, shareProcessNamespace: true", "forbidden shareProcessNamespace"),
            ("dnsPolicy: None", "required dnsConfig"),
            ("hostAliases: [{ip: 1.2.3}]", "format ip"),
            ("securityContext: {supplementalGroups: [-1]}", "range [0]"),
            ("tolerations: [{}]", "required key"),
            ("tolerations: [{operator: Exists, value: a}]", "forbidden value"),
            ("tolerations: [{key: a, tolerationSeconds: 1}]", "forbidden tolerationSeconds"),
            (
                "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}",
                "required topologyKey",
            ),
            (
                "topologySpreadConstraints: [&a {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}, *a]",
                "duplicate [1]",
            ),
            ("volumes: [{name: a}, {name: a}]", "duplicate name"),
            ("volumes: [{name: a, emptyDir: {}, hostPath: {path: /}}]", "one-of hostPath"),
            ("volumes: [{name: a, configMap: {name: a, defaultMode: 644}}]", "range defaultMode"),
            (
                "volumes: [{name: a, downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu}}]}}]",
                "required containerName",
            ),
        ],
    );
}

#[test]
fn controllers() {
    let template =
        "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    refuses(
        "apps/v1/Deployment",
        &format!("spec: {{{template}, selector: $}}"),
        &[
            ("{}", "selector selector"),
            ("{matchLabels: {a: c}}", "selector matchLabels.a"),
            ("{matchExpressions: [{key: a, operator: DoesNotExist}]}", "selector [0]"),
            ("{matchExpressions: [{key: a, operator: NotIn}]}", "required values"),
        ],
    );
    let spec = format!("spec: {{{template}, selector: {{matchLabels: {{a: b}}}}, $}}");
    refuses(
        "apps/v1/Deployment",
        &spec,
        &[
            ("minReadySeconds: 600", "range minReadySeconds"),
            ("strategy: {type: Recreate, rollingUpdate: {}}", "forbidden rollingUpdate"),
            (
                "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}",
                "range maxUnavailable",
            ),
            ("strategy: {rollingUpdate: {maxSurge: '1'}}", "format maxSurge"),
        ],
    );
    let surge = "updateStrategy: {rollingUpdate: {maxSurge: 1}}";
    refuses("apps/v1/DaemonSet", &spec, &[(surge, "forbidden maxSurge")]);
    refuses("apps/v1/StatefulSet", &spec, &[("serviceName: a.b", "name serviceName")]);
    refuses("batch/v1/Job", "spec: {$}", &[(template, "required restartPolicy")]);
}

#[test]
fn jobs() {
    let template = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
    refuses(
        "batch/v1/Job",
        &format!("spec: {{{template}, $}}"),
        &[
            ("selector: {matchLabels: {a: b}}", "selector a"),
            ("manualSelector: true", "required selector"),
            ("completionMode: Indexed, parallelism: 2", "required completions"),
            ("podFailurePolicy: {rules: [{action: Count}]}", "one-of [0]"),
            (
                "podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [2, 1]}}]}",
                "range values",
            ),
        ],
    );
    let cron_job = format!("spec: {{jobTemplate: {{spec: {{{template}}}}}, schedule: $}}");
    for schedule in [
        "'* * * *'",
        "'60 * * * *'",
        "'* * * * 7'",
        "'*/0 * * * *'",
        "'2-1 * * * *'",
        "TZ=UTC @daily",
    ] {
        refuses("batch/v1/CronJob", &cron_job, &[(schedule, "schedule schedule")]);
    }
    refuses("batch/v1/CronJob", &cron_job, &[("'@daily', timeZone: Local", "schedule timeZone")]);
    let named = format!("metadata: {{name: {}}}, {cron_job}", "a".repeat(53));
    refuses("batch/v1/CronJob", &named, &[("'@daily'", "name name")]);
}

#[test]
fn networking() {
    refuses(
        "v1/Service",
        "spec: {$}",
        &[
            ("", "required ports"),
            ("type: ExternalName", "required externalName"),
            ("ports: [{port: 1, name: a}, {port: 2}]", "required name"),
            ("ports: [{port: 1, name: a}, {port: 1, name: b, protocol: TCP}]", "duplicate port"),
            ("ports: [{port: 1, nodePort: 30000}]", "forbidden nodePort"),
            ("ports: [{port: 1, targetPort: 70000}]", "range targetPort"),
            ("ports: [{port: 1}], type: NodePort, clusterIP: None", "forbidden clusterIP"),
            ("ports: [{port: 1}], loadBalancerClass: a", "forbidden loadBalancerClass"),
        ],
    );
    refuses("v1/Endpoints", "subsets: [$]", &[("{addresses: [{ip: 127.0.0.1}]}", "format ip")]);
    let slice = "addressType: IPv4, endpoints: [{addresses: [$]}]";
    refuses("discovery.k8s.io/v1/EndpointSlice", slice, &[("a", "format [0]")]);
    let backend = "backend: {service: {name: a, port: {number: 1}}}";
    let ingress = format!("spec: {{rules: [{{http: {{paths: [{{{backend}, $}}]}}}}]}}");
    refuses(
        "networking.k8s.io/v1/Ingress",
        &ingress,
        &[("path: /", "required pathType"), ("path: /a//b, pathType: Prefix", "format path")],
    );
    refuses(
        "networking.k8s.io/v1/Ingress",
        "spec: {$}",
        &[
            ("", "required rules"),
            ("rules: [{host: 10.0.0.1}]", "name host"),
            ("defaultBackend: {service: {name: a, port: {}}}", "one-of port"),
        ],
    );
    refuses(
        "networking.k8s.io/v1/IngressClass",
        "spec: {controller: $}",
        &[("a", "name controller")],
    );
    refuses(
        "networking.k8s.io/v1/NetworkPolicy",
        "spec: {egress: [{$}]}",
        &[
            ("to: [{}]", "one-of to[0]"),
            ("to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]", "range except[0]"),
            ("ports: [{port: 2, endPort: 1}]", "range endPort"),
        ],
    );
}

#[test]
fn roles() {
    refuses(
        "rbac.authorization.k8s.io/v1/Role",
        "rules: [{verbs: [get], $}]",
        &[
            ("resources: [pods]", "required apiGroups"),
            ("nonResourceURLs: [/]", "forbidden nonResourceURLs"),
        ],
    );
    refuses(
        "rbac.authorization.k8s.io/v1/ClusterRoleBinding",
        "roleRef: {name: a, kind: $",
        &[
            ("Role}", "enum kind"),
            ("ClusterRole}, subjects: [{kind: ServiceAccount, name: a}]", "required namespace"),
        ],
    );
}

#[test]
fn data_and_storage() {
    refuses(
        "v1/ConfigMap",
        "$",
        &[("data: {..a: b}", "name "), ("data: {a: b}, binaryData: {a: YQ==}", "duplicate data.a")],
    );
    refuses(
        "v1/Secret",
        "type: kubernetes.io/$",
        &[
            ("tls, stringData: {tls.crt: a}", "required type"),
            ("basic-auth", "required type"),
            ("dockerconfigjson, data: {.dockerconfigjson: YQ==}", "format "),
            ("service-account-token", "required annotations"),
        ],
    );
    refuses(
        "v1/PersistentVolumeClaim",
        "spec: {accessModes: $}",
        &[
            ("[ReadWriteOnce]", "required resources"),
            (
                "[ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: 1}}",
                "forbidden [1]",
            ),
        ],
    );
    refuses(
        "v1/PersistentVolume",
        "spec: {accessModes: [ReadOnlyMany], capacity: {storage: 1}, $}",
        &[("", "one-of spec"), ("local: {path: /a}", "required nodeAffinity")],
    );
}

#[test]
fn scaling_and_limits() {
    let autoscaler = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, $}";
    refuses(
        "autoscaling/v2/HorizontalPodAutoscaler",
        autoscaler,
        &[
            ("minReplicas: 3", "range minReplicas"),
            ("metrics: [{type: Pods}]", "required pods"),
            (
                "metrics: [{type: Resource, resource: {name: cpu, target: {type: Value}}}]",
                "one-of target",
            ),
        ],
    );
    refuses(
        "policy/v1/PodDisruptionBudget",
        "spec: {minAvailable: $}",
        &[("101%", "range minAvailable"), ("1, maxUnavailable: 1", "one-of maxUnavailable")],
    );
    refuses("v1/ResourceQuota", "spec: {hard: {$}}", &[("pod: 1", "resources pod")]);
    refuses(
        "v1/LimitRange",
        "spec: {limits: [{$}]}",
        &[
            ("type: Container, min: {cpu: 2}, max: {cpu: 1}", "resources min.cpu"),
            ("type: Pod, default: {cpu: 1}", "forbidden default"),
        ],
    );
    refuses("scheduling.k8s.io/v1/PriorityClass", "value: $", &[("2000000000", "range value")]);
}

#[test]
fn extensions() {
    let webhook = "webhooks: [{name: a.b.c, sideEffects: None, clientConfig: {url: 'https://a'}, admissionReviewVersions: $}]";
    refuses(
        "admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration",
        webhook,
        &[
            ("[v2]", "enum admissionReviewVersions"),
            (
                "[v1], rules: [{apiGroups: ['*', a], apiVersions: [v1], operations: ['*'], resources: [a]}]",
                "forbidden [0]",
            ),
        ],
    );
    let service = "spec: {group: $, version: v1, groupPriorityMinimum: 1, versionPriority: 1}";
    refuses("apiregistration.k8s.io/v1/APIService", service, &[("a.b", "name name")]);
    let crd = "metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {plural: as, kind: A}, versions: [{name: v1, $}]}";
    refuses(
        "apiextensions.k8s.io/v1/CustomResourceDefinition",
        crd,
        &[
            ("schema: {openAPIV3Schema: {type: object}}", "one-of versions"),
            ("storage: true", "required schema"),
            (
                "storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: {}}}}",
                "required a.type",
            ),
        ],
    );
}

#[test]
fn a_crds_schema_must_be_structural() {
    let kind = "apiextensions.k8s.io/v1/CustomResourceDefinition";
    let crd = "metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {plural: as, kind: A}, \
        versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {type: object, properties: {$}}}}]}";
    refuses(
        kind,
        crd,
        &[("metadata: {type: object, properties: {uid: {type: string}}}", "forbidden uid")],
    );
    let field = crd.replace('$', "a: {$}");
    #[rustfmt::skip]
    refuses(kind, &field, &[
        ("type: object, properties: {b: {type: string}}, additionalProperties: false", "forbidden additionalProperties"),
        ("type: object, additionalProperties: {}", "required additionalProperties.type"),
        ("type: array", "required items"),
        ("type: array, items: {type: string}, uniqueItems: true", "forbidden uniqueItems"),
        ("type: array, items: {type: object}, x-kubernetes-list-type: set", "required items"),
        ("type: string, id: a", "forbidden id"),
        ("type: string, pattern: '(?!a)'", "format pattern"),
        ("type: string, enum: [a], default: b", "enum default"),
        ("type: array, items: {type: string}, default: [1]", "type default[0]"),
        ("type: string, anyOf: [{type: string}]", "forbidden anyOf[0].type"),
    ]);
    let list = "type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, $}";
    let list = field.replace('$', list);
    refuses(
        kind,
        &list,
        &[("properties: {k: {type: string}}", "required [0]"), ("required: [k]", "reference [0]")],
    );
    for accepted in [
        list.replace('$', "properties: {k: {type: string, default: a}}"),
        field.replace(
            '$',
            "type: object, properties: {b: {type: string}}, additionalProperties: true",
        ),
        field.replace(
            '$',
            "x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]",
        ),
    ] {
        assert_eq!(findings(&resource(kind, &accepted), Version::default()), [""; 0]);
    }
}
