sweepmap_test(plan SOURCES lora_test.cpp memory_test.cpp methods_test.cpp plan_test.cpp run_id_test.cpp
  stages_test.cpp template_test.cpp
  LINK sweepmap::plan)
