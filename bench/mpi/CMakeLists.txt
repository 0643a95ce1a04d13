facet_add_benchmark(facet_bench_mpi facet-bench-mpi SOURCES main.cpp ../support/table.cpp
                    LIBRARIES Facet::mpi)
