facet_add_unit(facet_runtime expressions parse/arithmetic.cpp parse/functions.cpp parse/graph.cpp
               parse/nodes.cpp parse/parser.cpp parse/scalar.cpp parse/scanner.cpp)
facet_add_unit(facet_runtime plans plan/executor.cpp plan/fusion.cpp plan/plan.cpp plan/stages.cpp
               plan/writes.cpp)
