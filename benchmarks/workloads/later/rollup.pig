items = LOAD '$DATA/varied/items' USING PigStorage('|') AS (order_id:long, part:int, quantity:int, cents:long,
    discount:int, tax:int, flag:chararray, status:chararray, shipped:chararray, mode:chararray);
dated = FOREACH items GENERATE SUBSTRING(shipped, 0, 4) AS year, SUBSTRING(shipped, 5, 7) AS month, mode, quantity;
rolled = CUBE dated BY ROLLUP(year, month, mode);
totals = FOREACH rolled GENERATE FLATTEN(group), SUM(cube.quantity), MAX(cube.quantity);
STORE totals INTO '$OUT';
