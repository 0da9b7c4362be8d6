# The Dockerfile's base image is left out: it is a build argument, and its tag already follows Node 24.
version: 2
updates:
  - package-ecosystem: npm
    directory: /
    schedule:
      interval: weekly
    # The libraries are development dependencies, and yet they ship, in the bundle. So none is filtered out by its type.
    groups:
      compatible:
        update-types: [minor, patch]
    ignore:
      # From these versions on, each needs Node 22. secretgate runs on 20.19.
      - dependency-name: '@kubernetes/client-node'
        versions: ['>=2']
      - dependency-name: commander
        versions: ['>=15']
      - dependency-name: fast-check
        versions: ['>=5']
      - dependency-name: vitest
        versions: ['>=5']
      # Newer types would let code compile that Node 20 cannot run.
      - dependency-name: '@types/node'
        versions: ['>=21']

  - package-ecosystem: github-actions
    directory: /
    schedule:
      interval: weekly
