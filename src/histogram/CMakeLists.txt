facet_add_unit(facet_core axes axis/axis.cpp axis/bucket_table.cpp axis/explicit.cpp axis/log.cpp
               axis/lookup.cpp axis/range.cpp axis/uniform.cpp axis/wide.cpp
               binning/bins.cpp binning/rules.cpp sums/statistics.cpp)
facet_add_unit(facet_core sums sums/cells.cpp sums/state.cpp fill/fill.cpp fill/policy.cpp)
facet_add_unit(facet_core passes binning/summary.cpp indices.cpp)
facet_add_unit(facet_core host_fill fill/host/block_adder.cpp fill/host/driver.cpp
               fill/host/lambda_fill.cpp fill/host/locate.cpp)
target_sources(facet_core PRIVATE fill/team/column_fill.cpp fill/team/partition.cpp)

facet_vectorise_host_loops(facet_core)
