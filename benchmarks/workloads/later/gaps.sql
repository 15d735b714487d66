SELECT id, cents - lag(cents, 1, 0) OVER (PARTITION BY customer ORDER BY id) FROM orders
