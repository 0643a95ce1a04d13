facet_add_unit(facet_core exec backend/events_cuda_hip.cpp
               backend/events_generic.cpp backend/events_sycl.cpp backend/limits.cpp dispatch.cpp
               float_mode.cpp memory.cpp)
