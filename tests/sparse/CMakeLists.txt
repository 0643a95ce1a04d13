set(sources callers.cpp convert.cpp descriptor.cpp lanes.cpp matrix.cpp multiply.cpp plan.cpp
            policy.cpp reference.cpp tools.cpp views.cpp)
set(libraries Facet::sparse)
if(FACET_ENABLE_IO)
  list(APPEND sources matrix_market.cpp)
  list(APPEND libraries Facet::io)
  facet_add_executable(facet_matrix_market_copy SOURCES matrix_market_copy.cpp
                       LIBRARIES ${libraries})
  facet_add_python_test(matrix_market_with_scipy test_matrix_market.py
                        MATRIX_MARKET_COPY=$<TARGET_FILE:facet_matrix_market_copy>)
endif()
facet_add_test(sparse SOURCES ${sources} LIBRARIES ${libraries})
