def _metadata(resource, key):
    return (resource.get("metadata") or {}).get(key) or ""

def _match_gvk(resource, api_version, kind):
    return api_version in ("", resource.get("apiVersion")) and kind in ("", resource.get("kind"))

krmfn = struct(
    match_gvk = _match_gvk,
    match_name = lambda resource, name: _metadata(resource, "name") == name,
    match_namespace = lambda resource, namespace: _metadata(resource, "namespace") == namespace,
)
