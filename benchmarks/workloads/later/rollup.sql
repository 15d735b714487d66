SELECT year, month, mode, sum(quantity), max(quantity)
FROM (SELECT year(shipped) AS year, strftime(shipped, '%m') AS month, mode, quantity FROM items)
GROUP BY ROLLUP (year, month, mode)
