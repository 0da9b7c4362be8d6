# Every key of a SecretException in release 0.2.0. The tests move `expires` to a day that the policy allows.
apiVersion: secretgate.internal/v1
kind: SecretException
metadata: { name: migration, namespace: team-a }
spec:
  rules: [gitops-string-data, gitops-inline-data]
  names: ['db-*', cache]
  keys: [password, 'token-*']
  reason: Moving to the vault
  expires: '2027-06-30'
