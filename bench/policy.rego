# secretgate's default verdicts on a write, for OPA's server. The benchmark checks that the two agree before it measures.
package system

import rego.v1

request := input.request

secret := request.object

manager := object.get(request, ["options", "fieldManager"], "")

sources := [
	{"name": "argocd", "users": ["system:serviceaccount:*:*argocd-application-controller", "system:serviceaccount:kube-system:argocd-manager"], "managers": ["argocd-controller"]},
	{"name": "flux", "users": ["system:serviceaccount:*:kustomize-controller", "system:serviceaccount:*:flux-operator"], "managers": ["kustomize-controller", "flux-operator"]},
	{"name": "flux-helm", "users": ["system:serviceaccount:*:helm-controller"], "managers": ["helm-controller"]},
]

writers contains source.name if {
	some source in sources
	manager in source.managers
}

writers contains source.name if {
	some source in sources
	some pattern in source.users
	glob.match(pattern, null, request.userInfo.username)
}

written contains key if {
	some key, value in secret.data
	value != ""
	not request.oldObject.data[key] == value
}

applied contains entry if {
	some entry in secret.metadata.managedFields
	entry.manager == manager
	entry.operation == "Apply"
}

traced contains key if {
	some entry in applied
	some key in written
	entry.fieldsV1["f:stringData"][concat("", ["f:", key])]
}

traced contains key if {
	count(applied) == 0
	manifest := json.unmarshal(secret.metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"])
	manifest.kind == "Secret"
	manifest.metadata.name == secret.metadata.name
	some key in written
	manifest.stringData[key]
}

message(rule, cause) := sprintf("[%s] Secret %s/%s: %s", [rule, request.namespace, secret.metadata.name, cause])

denials contains message("gitops-string-data", sprintf("%v sets %v through stringData", [writers, traced])) if {
	count(writers) > 0
	count(traced) > 0
}

denials contains message("gitops-untraced-value", sprintf("Flux writes %v and is not known to decrypt", [written - traced])) if {
	"flux" in writers
	count(written - traced) > 0
}

denials contains message("legacy-token", "it is a legacy service account token") if {
	request.operation == "CREATE"
	secret.type == "kubernetes.io/service-account-token"
}

warnings contains message("gitops-inline-data", sprintf("%v writes %v inline", [writers, written - traced])) if {
	count(writers) > 0
	not "flux" in writers
	count(written - traced) > 0
}

warnings contains message("immutable-unversioned", "it can never be rotated in place") if {
	secret.immutable
	not request.oldObject.immutable
	not regex.match(`[.-](v\d+|ver-\d+|20\d{6}|[0-9a-f]{8}|[2456789bcdfghkmt]{10})$`, secret.metadata.name)
}

malformed contains key if {
	some key in written
	regex.match(`^\S+\r?\n$`, base64.decode(secret.data[key]))
	not regex.match(`\.(pem|crt|key|conf|ya?ml|json|env|txt)$|known_hosts|^\.`, key)
}

malformed contains key if {
	some key in written
	text := base64.decode(secret.data[key])
	count(text) >= 8
	base64.is_valid(text)
	regex.match(`^[ -~\r\n\t]+$`, base64.decode(text))
}

warnings contains message("malformed-value", sprintf("%v ends in a newline, or is base64 twice", [malformed])) if {
	count(writers) > 0
	count(malformed) > 0
}

default status := {}

status := {"status": {"code": 403, "reason": "Forbidden", "message": concat("; ", denials)}} if count(denials) > 0

main := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": object.union(status, {"uid": request.uid, "allowed": count(denials) == 0, "warnings": warnings}),
}
