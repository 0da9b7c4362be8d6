# A cert-manager issuer backed by your own CA, for tls.mode=cert-manager. Install the chart with
#   --set tls.mode=cert-manager --set tls.certManager.issuerRef.kind=ClusterIssuer --set tls.certManager.issuerRef.name=platform-ca
# An ACME issuer will not do: it cannot sign SERVICE.NAMESPACE.svc, and leaves ca.crt empty.
apiVersion: cert-manager.io/v1
kind: ClusterIssuer
metadata:
  name: platform-ca
spec:
  ca:
    # The CA's tls.crt and tls.key, in cert-manager's own namespace.
    secretName: platform-ca
