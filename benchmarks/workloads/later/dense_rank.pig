items = LOAD '$DATA/varied/items' USING PigStorage('|') AS (order_id:long, part:int, quantity:int, cents:long,
    discount:int, tax:int, flag:chararray, status:chararray, shipped:chararray, mode:chararray);
parts = FOREACH (GROUP items BY part) GENERATE group AS part, SUM(items.quantity) AS sold;
ranked = RANK parts BY sold DESC DENSE;
STORE ranked INTO '$OUT';
