facet_add_unit(facet_core device allocate.cpp aspect.cpp backend/probe.cpp
               discover.cpp facts.cpp host.cpp instance.cpp request.cpp select.cpp)
