SELECT kind, tag.tag, count(*), max(age) FROM (
    SELECT kind, who.age, unnest(tags) AS tag FROM read_json('$DATA/varied/events/*', format = 'newline_delimited',
        columns = {kind: 'VARCHAR', who: 'STRUCT(age INT)', tags: 'STRUCT(tag VARCHAR)[]'})
) GROUP BY ALL
