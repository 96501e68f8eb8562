sweepmap_test(job SOURCES job_test.cpp LINK sweepmap::job)
