CREATE TEMP TABLE alarms AS
    SELECT sensor, second, level FROM read_parquet('$DATA/varied/readings/*') WHERE level > 1100 OR level < -350;
COPY alarms TO '$OUT/alarms' ($TSV, PER_THREAD_OUTPUT);
COPY (SELECT sensor, count(*) FROM alarms GROUP BY 1) TO '$OUT/counts' ($TSV, PER_THREAD_OUTPUT)
