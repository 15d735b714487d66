SELECT mode, count(*) FILTER (priority <= 2), count(*) FILTER (priority > 2)
FROM orders JOIN items ON id = order_id
WHERE mode IN ('MAIL', 'SHIP') AND shipped >= '1994-01-01' AND shipped < '1995-01-01' GROUP BY mode
