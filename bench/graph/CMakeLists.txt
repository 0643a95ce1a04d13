# The lambdas get the options with which the evaluator's loops vectorise.
facet_add_suite(graph SOURCES cases.cpp LIBRARIES Facet::runtime
                OPTIONS -fno-trapping-math -fno-math-errno)
