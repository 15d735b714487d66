SELECT hour, count(DISTINCT host), count(*) FROM (
    SELECT regexp_extract(line, '^(\S+) ', 1) AS host, regexp_extract(line, '\[(\d+/\w+/\d+:\d+):', 1) AS hour FROM log
) WHERE hour <> '' GROUP BY hour
