facet_add_unit(facet_core device allocate.cpp aspect.cpp backend/probe.cpp backend/probe_cuda_hip.cpp
               backend/probe_sycl.cpp
               discover.cpp facts.cpp host.cpp instance.cpp request.cpp select.cpp)
