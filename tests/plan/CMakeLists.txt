sweepmap_test(plan SOURCES plan_test.cpp run_id_test.cpp template_test.cpp LINK sweepmap::plan)
