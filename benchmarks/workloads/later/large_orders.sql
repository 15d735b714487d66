SELECT name, order_id, day, cents, quantity
FROM (SELECT order_id, sum(quantity) AS quantity FROM items GROUP BY order_id HAVING sum(quantity) > 250)
JOIN orders ON orders.id = order_id JOIN customers ON customers.id = customer
