SELECT dense_rank() OVER (ORDER BY sold DESC), part, sold FROM (SELECT part, sum(quantity) AS sold FROM items GROUP BY part)
