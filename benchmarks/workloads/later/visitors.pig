log = LOAD '$DATA/varied/access.log' USING TextLoader() AS (line:chararray);
hits = FOREACH log GENERATE REGEX_EXTRACT(line, '^(\\S+) ', 1) AS host,
    REGEX_EXTRACT(line, '\\[(\\d+/\\w+/\\d+:\\d+):', 1) AS hour;
timed = FILTER hits BY hour IS NOT NULL;
hours = FOREACH (GROUP timed BY hour) {
    hosts = DISTINCT timed.host;
    GENERATE group, COUNT(hosts), COUNT_STAR(timed);
};
STORE hours INTO '$OUT';
