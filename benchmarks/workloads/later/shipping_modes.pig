orders = LOAD '$DATA/varied/orders.tbl' USING PigStorage('|')
    AS (id:long, customer:int, day:chararray, priority:int, cents:long);
items = LOAD '$DATA/varied/items' USING PigStorage('|') AS (order_id:long, part:int, quantity:int, cents:long,
    discount:int, tax:int, flag:chararray, status:chararray, shipped:chararray, mode:chararray);
sent = FILTER items BY mode IN ('MAIL', 'SHIP') AND shipped >= '1994-01-01' AND shipped < '1995-01-01';
joined = JOIN orders BY id, sent BY order_id;
marked = FOREACH joined GENERATE mode, (priority <= 2 ? 1 : 0) AS high, (priority > 2 ? 1 : 0) AS low;
modes = FOREACH (GROUP marked BY mode) GENERATE group, SUM(marked.high), SUM(marked.low);
STORE modes INTO '$OUT';
