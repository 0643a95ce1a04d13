foreach(topic IN ITEMS against_numpy options drawing)
  facet_add_python_test(program_${topic} test_${topic}.py FACET=$<TARGET_FILE:facet_cli>)
endforeach()
