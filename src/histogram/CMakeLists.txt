facet_add_unit(facet_core axes axis.cpp bins.cpp edge_table.cpp lookup.cpp policy.cpp rules.cpp
               statistics.cpp)
facet_add_unit(facet_core state cells.cpp fill.cpp state.cpp)
facet_add_unit(facet_core passes indices.cpp summary.cpp)
facet_add_unit(facet_core host_fill host_fill.cpp host_locate.cpp host_worker.cpp)
target_sources(facet_core PRIVATE partition_fill.cpp team_fill.cpp)

# The host loops vectorise only where a comparison may be assumed not to trap. No result changes.
target_compile_options(facet_core PRIVATE -fopenmp-simd -fno-trapping-math)
