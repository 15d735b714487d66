orders = LOAD '$DATA/varied/orders.tbl' USING PigStorage('|')
    AS (id:long, customer:int, day:chararray, priority:int, cents:long);
items = LOAD '$DATA/varied/items' USING PigStorage('|') AS (order_id:long, part:int, quantity:int, cents:long,
    discount:int, tax:int, flag:chararray, status:chararray, shipped:chararray, mode:chararray);
joined = JOIN items BY order_id, orders BY id;
waits = FOREACH joined GENERATE priority,
    DaysBetween(ToDate(shipped, 'yyyy-MM-dd', 'UTC'), ToDate(day, 'yyyy-MM-dd', 'UTC')) AS days;
spread = FOREACH (GROUP waits BY (priority, days)) GENERATE FLATTEN(group), COUNT_STAR(waits);
STORE spread INTO '$OUT';
