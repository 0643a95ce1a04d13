facet_add_unit(facet_core axes axis.cpp bins.cpp edge_table.cpp log_edges.cpp lookup.cpp
               policy.cpp rules.cpp statistics.cpp)
facet_add_unit(facet_core state cells.cpp fill.cpp state.cpp)
facet_add_unit(facet_core passes indices.cpp summary.cpp)
facet_add_unit(facet_core host_fill host_fill.cpp host_locate.cpp host_worker.cpp)
target_sources(facet_core PRIVATE partition_fill.cpp team_fill.cpp)

facet_vectorise_host_loops(facet_core)
