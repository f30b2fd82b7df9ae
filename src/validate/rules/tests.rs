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

/// A resource's kind, and its body with a `$` for each case to fill.
struct Template<'a>(&'a str, &'a str);

impl Template<'_> {
    /// There is exactly one finding. `expected` is its code, and how its field ends.
    #[track_caller]
    fn refuses(&self, case: &str, expected: &str) {
        let Template(kind, body) = self;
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
    let map = Template("v1/ConfigMap", "metadata: {$}");
    map.refuses("", "required name");
    map.refuses("name: A", "name name");
    map.refuses("generateName: a.", "name generateName");
    map.refuses("name: a, namespace: a.b", "name namespace");
    map.refuses("name: a, labels: {a: b c}", "label a");
    map.refuses("name: a, labels: {_a: b}", "label _a");
    map.refuses("name: a, annotations: {_a: b}", "annotation _a");
    map.refuses("name: a, finalizers: [keep]", "name [0]");
    map.refuses("name: a, finalizers: [orphan, foregroundDeletion]", "one-of finalizers");
    map.refuses("name: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]", "required uid");
    Template("v1/Namespace", "metadata: {name: $}").refuses("a.b", "name name");
    Template("v1/Service", "metadata: {name: $}, spec: {clusterIP: None}")
        .refuses("a.b", "name name");
    Template("rbac.authorization.k8s.io/v1/Role", "metadata: {name: $}")
        .refuses("a/b", "name name");
}

#[test]
fn containers() {
    let pod = "spec: {volumes: [{name: v}], containers: [{name: a, image: a, $}]}";
    let container = Template("v1/Pod", pod);
    container.refuses("imagePullPolicy: always", "enum imagePullPolicy");
    container.refuses("ports: [{containerPort: 0}]", "range containerPort");
    container.refuses(
        "ports: [{containerPort: 1, name: a}, {containerPort: 2, name: a}]",
        "duplicate [1].name",
    );
    container.refuses(
        "ports: [{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 1}]",
        "duplicate hostPort",
    );
    container.refuses("env: [{name: a=b}]", "name name");
    container.refuses("env: [{name: a, valueFrom: {}}]", "one-of valueFrom");
    container.refuses(
        "env: [{name: a, value: a, valueFrom: {secretKeyRef: {name: a, key: a}}}]",
        "forbidden value",
    );
    container.refuses(
        "env: [{name: a, valueFrom: {fieldRef: {fieldPath: status.podIp}}}]",
        "enum fieldPath",
    );
    container.refuses(
        "env: [{name: a, valueFrom: {resourceFieldRef: {resource: cpu}}}]",
        "enum resource",
    );
    container.refuses("envFrom: [{secretRef: {name: A}}]", "name name");
    container.refuses("livenessProbe: {grpc: {port: 1}, tcpSocket: {port: 1}}", "one-of grpc");
    container
        .refuses("livenessProbe: {grpc: {port: 1}, successThreshold: 2}", "range successThreshold");
    container.refuses("readinessProbe: {httpGet: {port: '80'}}", "name port");
    container.refuses("lifecycle: {preStop: {exec: {}}}", "required command");
    container.refuses("volumeMounts: [{name: w, mountPath: /a}]", "reference name");
    container.refuses("volumeMounts: [{name: v, mountPath: /a, subPath: ../a}]", "format subPath");
    container.refuses(
        "volumeMounts: [{name: v, mountPath: /a, subPath: a, subPathExpr: a}]",
        "forbidden subPathExpr",
    );
    container.refuses(
        "volumeMounts: [{name: v, mountPath: /a, mountPropagation: Bidirectional}]",
        "forbidden mountPropagation",
    );
    container.refuses("volumeDevices: [{name: v, devicePath: /a}]", "reference name");
    container
        .refuses("resources: {requests: {cpu: 1001m}, limits: {cpu: 1}}", "resources requests.cpu");
    container.refuses("resources: {limits: {gpu: 1}}", "resources gpu");
    container.refuses("resources: {requests: {hugepages-2Mi: 2Mi}}", "resources hugepages-2Mi");
    container.refuses(
        "securityContext: {privileged: true, allowPrivilegeEscalation: false}",
        "forbidden privileged",
    );
    container.refuses(
        "securityContext: {seccompProfile: {type: Localhost}}",
        "required localhostProfile",
    );
}

#[test]
fn pods() {
    let pod = Template("v1/Pod", "spec: {containers: [{name: a, image: a}], $}");
    pod.refuses("initContainers: [{name: a, image: a}]", "duplicate name");
    pod.refuses("initContainers: [{name: b, image: 'a '}]", "format image");
    pod.refuses("initContainers: [{name: b, image: a, lifecycle: {}}]", "forbidden lifecycle");
    pod.refuses("serviceAccount: A", "name serviceAccount");
    pod.refuses("hostPID: true, shareProcessNamespace: true", "forbidden shareProcessNamespace");
    pod.refuses("dnsPolicy: None", "required dnsConfig");
    pod.refuses("hostAliases: [{ip: 1.2.3}]", "format ip");
    pod.refuses("securityContext: {supplementalGroups: [-1]}", "range [0]");
    pod.refuses("tolerations: [{}]", "required key");
    pod.refuses("tolerations: [{operator: Exists, value: a}]", "forbidden value");
    pod.refuses("tolerations: [{key: a, tolerationSeconds: 1}]", "forbidden tolerationSeconds");
    pod.refuses(
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{}]}}",
        "required topologyKey",
    );
    pod.refuses("topologySpreadConstraints: [&a {maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}, *a]", "duplicate [1]");
    pod.refuses("volumes: [{name: a}, {name: a}]", "duplicate name");
    pod.refuses("volumes: [{name: a, emptyDir: {}, hostPath: {path: /}}]", "one-of hostPath");
    pod.refuses(
        "volumes: [{name: a, configMap: {name: a, defaultMode: 644}}]",
        "range defaultMode",
    );
    pod.refuses("volumes: [{name: a, downwardAPI: {items: [{path: a, resourceFieldRef: {resource: limits.cpu}}]}}]", "required containerName");
}

#[test]
fn controllers() {
    let template =
        "template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}";
    let selector = Template("apps/v1/Deployment", &format!("spec: {{{template}, selector: $}}"));
    selector.refuses("{}", "selector selector");
    selector.refuses("{matchLabels: {a: c}}", "selector matchLabels.a");
    selector.refuses("{matchExpressions: [{key: a, operator: DoesNotExist}]}", "selector [0]");
    selector.refuses("{matchExpressions: [{key: a, operator: NotIn}]}", "required values");
    let spec = format!("spec: {{{template}, selector: {{matchLabels: {{a: b}}}}, $}}");
    let deployment = Template("apps/v1/Deployment", &spec);
    deployment.refuses("minReadySeconds: 600", "range minReadySeconds");
    deployment.refuses("strategy: {type: Recreate, rollingUpdate: {}}", "forbidden rollingUpdate");
    deployment.refuses(
        "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 0%}}",
        "range maxUnavailable",
    );
    deployment.refuses("strategy: {rollingUpdate: {maxSurge: '1'}}", "format maxSurge");
    let surge = "updateStrategy: {rollingUpdate: {maxSurge: 1}}";
    Template("apps/v1/DaemonSet", &spec).refuses(surge, "forbidden maxSurge");
    Template("apps/v1/StatefulSet", &spec).refuses("serviceName: a.b", "name serviceName");
    Template("batch/v1/Job", "spec: {$}").refuses(template, "required restartPolicy");
}

#[test]
fn jobs() {
    let template = "template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}";
    let job = Template("batch/v1/Job", &format!("spec: {{{template}, $}}"));
    job.refuses("selector: {matchLabels: {a: b}}", "selector a");
    job.refuses("manualSelector: true", "required selector");
    job.refuses("completionMode: Indexed, parallelism: 2", "required completions");
    job.refuses("podFailurePolicy: {rules: [{action: Count}]}", "one-of [0]");
    job.refuses(
        "podFailurePolicy: {rules: [{action: Count, onExitCodes: {operator: In, values: [2, 1]}}]}",
        "range values",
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
        Template("batch/v1/CronJob", &cron_job).refuses(schedule, "schedule schedule");
    }
    Template("batch/v1/CronJob", &cron_job)
        .refuses("'@daily', timeZone: Local", "schedule timeZone");
    let named = format!("metadata: {{name: {}}}, {cron_job}", "a".repeat(53));
    Template("batch/v1/CronJob", &named).refuses("'@daily'", "name name");
}

#[test]
fn networking() {
    let service = Template("v1/Service", "spec: {$}");
    service.refuses("", "required ports");
    service.refuses("type: ExternalName", "required externalName");
    service.refuses("ports: [{port: 1, name: a}, {port: 2}]", "required name");
    service.refuses(
        "ports: [{port: 1, name: a}, {port: 1, name: b, protocol: TCP}]",
        "duplicate port",
    );
    service.refuses("ports: [{port: 1, nodePort: 30000}]", "forbidden nodePort");
    service.refuses("ports: [{port: 1, targetPort: 70000}]", "range targetPort");
    service.refuses("ports: [{port: 1}], type: NodePort, clusterIP: None", "forbidden clusterIP");
    service.refuses("ports: [{port: 1}], loadBalancerClass: a", "forbidden loadBalancerClass");
    Template("v1/Endpoints", "subsets: [$]").refuses("{addresses: [{ip: 127.0.0.1}]}", "format ip");
    let slice = "addressType: IPv4, endpoints: [{addresses: [$]}]";
    Template("discovery.k8s.io/v1/EndpointSlice", slice).refuses("a", "format [0]");
    let backend = "backend: {service: {name: a, port: {number: 1}}}";
    let ingress = format!("spec: {{rules: [{{http: {{paths: [{{{backend}, $}}]}}}}]}}");
    let path = Template("networking.k8s.io/v1/Ingress", &ingress);
    path.refuses("path: /", "required pathType");
    path.refuses("path: /a//b, pathType: Prefix", "format path");
    let ingress = Template("networking.k8s.io/v1/Ingress", "spec: {$}");
    ingress.refuses("", "required rules");
    ingress.refuses("rules: [{host: 10.0.0.1}]", "name host");
    ingress.refuses("defaultBackend: {service: {name: a, port: {}}}", "one-of port");
    Template("networking.k8s.io/v1/IngressClass", "spec: {controller: $}")
        .refuses("a", "name controller");
    let policy = Template("networking.k8s.io/v1/NetworkPolicy", "spec: {egress: [{$}]}");
    policy.refuses("to: [{}]", "one-of to[0]");
    policy.refuses("to: [{ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16]}}]", "range except[0]");
    policy.refuses("ports: [{port: 2, endPort: 1}]", "range endPort");
}

#[test]
fn roles() {
    let role = Template("rbac.authorization.k8s.io/v1/Role", "rules: [{verbs: [get], $}]");
    role.refuses("resources: [pods]", "required apiGroups");
    role.refuses("nonResourceURLs: [/]", "forbidden nonResourceURLs");
    let binding =
        Template("rbac.authorization.k8s.io/v1/ClusterRoleBinding", "roleRef: {name: a, kind: $");
    binding.refuses("Role}", "enum kind");
    binding
        .refuses("ClusterRole}, subjects: [{kind: ServiceAccount, name: a}]", "required namespace");
}

#[test]
fn data_and_storage() {
    let map = Template("v1/ConfigMap", "$");
    map.refuses("data: {..a: b}", "name ");
    map.refuses("data: {a: b}, binaryData: {a: YQ==}", "duplicate data.a");
    let secret = Template("v1/Secret", "type: kubernetes.io/$");
    secret.refuses("tls, stringData: {tls.crt: a}", "required type");
    secret.refuses("basic-auth", "required type");
    secret.refuses("dockerconfigjson, data: {.dockerconfigjson: YQ==}", "format ");
    secret.refuses("service-account-token", "required annotations");
    let claim = Template("v1/PersistentVolumeClaim", "spec: {accessModes: $}");
    claim.refuses("[ReadWriteOnce]", "required resources");
    claim.refuses(
        "[ReadWriteOnce, ReadWriteOncePod], resources: {requests: {storage: 1}}",
        "forbidden [1]",
    );
    let volume = Template(
        "v1/PersistentVolume",
        "spec: {accessModes: [ReadOnlyMany], capacity: {storage: 1}, $}",
    );
    volume.refuses("", "one-of spec");
    volume.refuses("local: {path: /a}", "required nodeAffinity");
}

#[test]
fn scaling_and_limits() {
    let autoscaler = "spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}, maxReplicas: 2, $}";
    let autoscaler = Template("autoscaling/v2/HorizontalPodAutoscaler", autoscaler);
    autoscaler.refuses("minReplicas: 3", "range minReplicas");
    autoscaler.refuses("metrics: [{type: Pods}]", "required pods");
    autoscaler.refuses(
        "metrics: [{type: Resource, resource: {name: cpu, target: {type: Value}}}]",
        "one-of target",
    );
    let budget = Template("policy/v1/PodDisruptionBudget", "spec: {minAvailable: $}");
    budget.refuses("101%", "range minAvailable");
    budget.refuses("1, maxUnavailable: 1", "one-of maxUnavailable");
    Template("v1/ResourceQuota", "spec: {hard: {$}}").refuses("pod: 1", "resources pod");
    let limits = Template("v1/LimitRange", "spec: {limits: [{$}]}");
    limits.refuses("type: Container, min: {cpu: 2}, max: {cpu: 1}", "resources min.cpu");
    limits.refuses("type: Pod, default: {cpu: 1}", "forbidden default");
    Template("scheduling.k8s.io/v1/PriorityClass", "value: $").refuses("2000000000", "range value");
}

#[test]
fn extensions() {
    let webhook = "webhooks: [{name: a.b.c, sideEffects: None, clientConfig: {url: 'https://a'}, admissionReviewVersions: $}]";
    let webhook =
        Template("admissionregistration.k8s.io/v1/ValidatingWebhookConfiguration", webhook);
    webhook.refuses("[v2]", "enum admissionReviewVersions");
    webhook.refuses("[v1], rules: [{apiGroups: ['*', a], apiVersions: [v1], operations: ['*'], resources: [a]}]", "forbidden [0]");
    let service = "spec: {group: $, version: v1, groupPriorityMinimum: 1, versionPriority: 1}";
    Template("apiregistration.k8s.io/v1/APIService", service).refuses("a.b", "name name");
    let crd = "metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {plural: as, kind: A}, versions: [{name: v1, $}]}";
    let crd = Template("apiextensions.k8s.io/v1/CustomResourceDefinition", crd);
    crd.refuses("schema: {openAPIV3Schema: {type: object}}", "one-of versions");
    crd.refuses("storage: true", "required schema");
    crd.refuses(
        "storage: true, schema: {openAPIV3Schema: {type: object, properties: {a: {}}}}",
        "required a.type",
    );
}

#[test]
fn a_crds_schema_must_be_structural() {
    let kind = "apiextensions.k8s.io/v1/CustomResourceDefinition";
    let crd = "metadata: {name: as.b.c}, spec: {group: b.c, scope: Cluster, names: {plural: as, kind: A}, \
        versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {type: object, properties: {$}}}}]}";
    Template(kind, crd)
        .refuses("metadata: {type: object, properties: {uid: {type: string}}}", "forbidden uid");
    let with_field = crd.replace('$', "a: {$}");
    let field = Template(kind, &with_field);
    field.refuses(
        "type: object, properties: {b: {type: string}}, additionalProperties: false",
        "forbidden additionalProperties",
    );
    field.refuses("type: object, additionalProperties: {}", "required additionalProperties.type");
    field.refuses("type: array", "required items");
    field.refuses("type: array, items: {type: string}, uniqueItems: true", "forbidden uniqueItems");
    field.refuses(
        "type: array, items: {type: object}, x-kubernetes-list-type: set",
        "required items",
    );
    field.refuses("type: string, id: a", "forbidden id");
    field.refuses("type: string, pattern: '(?!a)'", "format pattern");
    field.refuses("type: string, enum: [a], default: b", "enum default");
    field.refuses("type: array, items: {type: string}, default: [1]", "type default[0]");
    field.refuses("type: string, anyOf: [{type: string}]", "forbidden anyOf[0].type");
    let with_list = "type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, $}";
    let with_list = with_field.replace('$', with_list);
    let list = Template(kind, &with_list);
    list.refuses("properties: {k: {type: string}}", "required [0]");
    list.refuses("required: [k]", "reference [0]");
    for accepted in [
        with_list.replace('$', "properties: {k: {type: string, default: a}}"),
        with_field.replace(
            '$',
            "type: object, properties: {b: {type: string}}, additionalProperties: true",
        ),
        with_field.replace(
            '$',
            "x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]",
        ),
    ] {
        assert_eq!(findings(&resource(kind, &accepted), Version::default()), [""; 0]);
    }
}
