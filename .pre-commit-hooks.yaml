- id: secretgate
  name: secretgate
  description: Refuses Secret values, legacy tokens and other mistakes in Kubernetes manifests.
  language: node
  entry: secretgate check
  # The whole tree, since an env file is only known to matter from the kustomization that names it.
  pass_filenames: false
  always_run: true
