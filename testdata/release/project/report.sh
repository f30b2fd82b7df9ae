# A function that keeps what it was sent, and gives a result with every key.
tee sent.yaml
printf 'a remark' >&2
cat <<END
results:
- message: too small
  severity: warning
  resourceRef: {apiVersion: v1, kind: ConfigMap, name: till, namespace: shop}
  field: {path: data.size, currentValue: small, proposedValue: large}
  file: {path: till.yaml, index: 1}
  tags: {rule: size}
END
