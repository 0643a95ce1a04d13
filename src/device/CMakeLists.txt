facet_add_unit(facet_core device allocate.cpp aspect.cpp backend/events.cpp backend/probe.cpp
               discover.cpp dispatch.cpp facts.cpp host.cpp instance.cpp request.cpp select.cpp)
