readings = LOAD '$DATA/varied/readings' USING ParquetLoader();
SPLIT readings INTO high IF level > 1100, low IF level < -350;
alarms = UNION high, low;
slim = FOREACH alarms GENERATE sensor, second, level;
counts = FOREACH (GROUP alarms BY sensor) GENERATE group, COUNT_STAR(alarms);
STORE slim INTO '$OUT/alarms';
STORE counts INTO '$OUT/counts';
