facet_add_test(
  histogram
  SOURCES axis.cpp
          cases.cpp
          edges.cpp
          functions.cpp
          guest.cpp
          kept.cpp
          lambda.cpp
          policy.cpp
          reproducible.cpp
          strategies.cpp)
