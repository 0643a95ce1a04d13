target_sources(
  facet_core
  PRIVATE axis.cpp
          bins.cpp
          cells.cpp
          edge_table.cpp
          fill.cpp
          host_fill.cpp
          host_locate.cpp
          host_worker.cpp
          indices.cpp
          launch.cpp
          lookup.cpp
          policy.cpp
          rules.cpp
          state.cpp
          statistics.cpp
          summary.cpp
          team_fill.cpp)

# The host loops vectorise only where a comparison may be assumed not to trap. No result changes.
target_compile_options(facet_core PRIVATE -fopenmp-simd -fno-trapping-math)
