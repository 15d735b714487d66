customers = LOAD '$DATA/varied/customers.tbl' USING PigStorage('|') AS (id:int, name:chararray, segment:chararray);
orders = LOAD '$DATA/varied/orders.tbl' USING PigStorage('|')
    AS (id:long, customer:int, day:chararray, priority:int, cents:long);
joined = JOIN customers BY id LEFT OUTER, orders BY customer;
counts = FOREACH (GROUP joined BY customers::id) GENERATE COUNT(joined.orders::id) AS n;
spread = FOREACH (GROUP counts BY n) GENERATE group, COUNT_STAR(counts);
STORE spread INTO '$OUT';
