# Builds the checkout that holds this file, as it stands. See docs/spack.md.
spack:
  repos:
    facet: spack_repo/facet
  specs:
  - facet +mpi +benchmarks
  develop:
    facet:
      spec: facet@=main
      path: ..
  concretizer:
    unify: true
  view: true
