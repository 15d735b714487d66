customers = LOAD '$DATA/varied/customers.tbl' USING PigStorage('|') AS (id:int, name:chararray, segment:chararray);
orders = LOAD '$DATA/varied/orders.tbl' USING PigStorage('|')
    AS (id:long, customer:int, day:chararray, priority:int, cents:long);
items = LOAD '$DATA/varied/items' USING PigStorage('|') AS (order_id:long, part:int, quantity:int, cents:long,
    discount:int, tax:int, flag:chararray, status:chararray, shipped:chararray, mode:chararray);
sizes = FOREACH (GROUP items BY order_id) GENERATE group AS order_id, SUM(items.quantity) AS quantity;
large = FILTER sizes BY quantity > 250;
placed = JOIN orders BY id, large BY order_id;
named = JOIN placed BY customer, customers BY id;
slim = FOREACH named GENERATE name, order_id, day, cents, quantity;
STORE slim INTO '$OUT';
