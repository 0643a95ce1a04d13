facet_add_unit(facet_runtime expressions arithmetic.cpp functions.cpp graph.cpp nodes.cpp
               parser.cpp scalar.cpp scanner.cpp)
facet_add_unit(facet_runtime plans executor.cpp fusion.cpp plan.cpp stages.cpp writes.cpp)
