SELECT n, count(*) FROM (
    SELECT count(orders.id) AS n FROM customers LEFT JOIN orders ON customers.id = customer GROUP BY customers.id
) GROUP BY n
