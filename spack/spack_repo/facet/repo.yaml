repo:
  namespace: facet
  api: v2.2
